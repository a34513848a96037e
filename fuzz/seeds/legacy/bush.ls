# A bush with leaves.
3.5
25
20
c(8)~(wave001,6,2)A
A=[&FL!A]>(120)[&'FL!A]>(120)[t(0.2)~(10)Z?A]
L=[c(4){-f+f+f-|-f+f+f}]
@
