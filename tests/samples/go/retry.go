package retry

import "time"

const maxAttempts = 7

type Policy struct {
	Base    time.Duration `json:"base"`
	Ceiling time.Duration `json:"ceiling"`
}

// Default suits calls to a nearby service.
func Default() Policy {
	return Policy{Base: 250 * time.Millisecond, Ceiling: 40 * time.Second}
}

func (p Policy) Delay(attempt int) time.Duration {
	return min(p.Base<<attempt, p.Ceiling)
}

func Retryable(status int) bool {
	return status == 429 || status >= 500
}
