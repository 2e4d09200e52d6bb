OPENQASM 3.0;
include "stdgates.inc";

qubit[3] q;
bit[2] c;

// Share an entangled pair
gate bell a, b {
  h a;
  cx a, b;
}

ry(0.785) q[0];
bell q[1], q[2];
cx q[0], q[1];
h q[0];
c = measure q[0:1];
if (c[1] == 1) {
  x q[2];
}
if (c[0] == 1) { z q[2]; }
