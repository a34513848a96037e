# The later dialect.
#define size 10
recursion 3
angle 30
thickness 15
shape 1
axiom F(size)A
rule A = [+F"A]$[-F;A]%B
rule B = {.g.+g.}
