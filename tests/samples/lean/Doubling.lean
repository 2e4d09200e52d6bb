namespace Doubling

/-- Twice a natural number. -/
def double (n : Nat) : Nat := n + n

def triangle : Nat → Nat
  | 0 => 0
  | k + 1 => triangle k + (k + 1)

theorem double_seven : double 7 = 14 := rfl

theorem triangle_four : triangle 4 = 10 := by
  decide

@[simp]
theorem double_add (a b : Nat) : double (a + b) = double a + double b := by
  unfold double
  omega

-- Needed for the bound on loop counts
lemma le_double (m : Nat) : m ≤ double m := by
  exact Nat.le_add_right m m

end Doubling
