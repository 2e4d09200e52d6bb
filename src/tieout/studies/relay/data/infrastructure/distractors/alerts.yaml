alerts:
  - service: accounts
    latency_ms: 800
    error_rate: 1
    page: true
  - service: basket
    latency_ms: 400
    error_rate: 2
    page: false
  - service: billing
    latency_ms: 200
    error_rate: 1
    page: true
  - service: catalogue
    latency_ms: 800
    error_rate: 2
    page: true
  - service: checkout
    latency_ms: 400
    error_rate: 2
    page: true
  - service: delivery
    latency_ms: 200
    error_rate: 1
    page: false
  - service: gateway
    latency_ms: 800
    error_rate: 2
    page: false
  - service: images
    latency_ms: 400
    error_rate: 2
    page: true
  - service: mailer
    latency_ms: 400
    error_rate: 1
    page: true
  - service: orders
    latency_ms: 200
    error_rate: 1
    page: false
  - service: pricing
    latency_ms: 800
    error_rate: 1
    page: true
  - service: reviews
    latency_ms: 200
    error_rate: 1
    page: false
  - service: search
    latency_ms: 800
    error_rate: 1
    page: false
  - service: stock
    latency_ms: 400
    error_rate: 1
    page: false
