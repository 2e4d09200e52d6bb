# Plans who covers which shift
class Rota
  MAX_HOURS = 38

  def initialize(staff)
    @staff = staff
  end

  def overtime(hours)
    [hours - MAX_HOURS, 0].max
  end

  # Nights are paid at a higher rate
  def night_pay(rate)
    rate * 1.35
  end

  def leave_days(years)
    25 + years / 3
  end

  def on_call(week)
    @staff[week % @staff.size]
  end
end
