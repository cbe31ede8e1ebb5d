// g++ 4.8 keeps the integer forms of abs in <cstdlib> and the others in <cmath>, not all in both.
