Snow { ; a comment
  Angle 6
  Axiom F--F--F
  F=F+F--F+F
}

Reed {
  Angle 12
  Axiom C3\90X
  X=D[@.7/25>1X]!@IQ2M[|G<2X]
}
