// iCE40 primitives. A table is a tree of multiplexers, so that an x on a pin it ignores stays out.
// primitives.py relies on the layout: ports on one line, then a line for each parameter.

module SB_LUT4 (output O, input I0, input I1, input I2, input I3);
  parameter [15:0] LUT_INIT = 16'h0;
  wire [7:0] half8 = I3 ? LUT_INIT[15:8] : LUT_INIT[7:0];
  wire [3:0] half4 = I2 ? half8[7:4] : half8[3:0];
  wire [1:0] half2 = I1 ? half4[3:2] : half4[1:0];
  assign O = I0 ? half2[1] : half2[0];
endmodule

module SB_CARRY (output CO, input I0, input I1, input CI);
  assign CO = I0 & I1 | CI & (I0 | I1);
endmodule

module SB_DFF (output reg Q, input C, input D);
  initial Q = 1'b0;
  always @(posedge C) Q <= D;
endmodule

module SB_DFFSR (output reg Q, input C, input R, input D);
  initial Q = 1'b0;
  always @(posedge C) Q <= R ? 1'b0 : D;
endmodule

module SB_DFFSS (output reg Q, input C, input S, input D);
  initial Q = 1'b0;
  always @(posedge C) Q <= S ? 1'b1 : D;
endmodule

module SB_DFFR (output reg Q, input C, input R, input D);
  initial Q = 1'b0;
  always @(posedge C, posedge R) if (R) Q <= 1'b0; else Q <= D;
endmodule

module SB_DFFS (output reg Q, input C, input S, input D);
  initial Q = 1'b0;
  always @(posedge C, posedge S) if (S) Q <= 1'b1; else Q <= D;
endmodule

module SB_DFFE (output reg Q, input C, input E, input D);
  initial Q = 1'b0;
  always @(posedge C) if (E) Q <= D;
endmodule

module SB_DFFESR (output reg Q, input C, input E, input R, input D);
  initial Q = 1'b0;
  always @(posedge C) if (E) Q <= R ? 1'b0 : D;
endmodule

module SB_DFFESS (output reg Q, input C, input E, input S, input D);
  initial Q = 1'b0;
  always @(posedge C) if (E) Q <= S ? 1'b1 : D;
endmodule

module SB_DFFER (output reg Q, input C, input E, input R, input D);
  initial Q = 1'b0;
  always @(posedge C, posedge R) if (R) Q <= 1'b0; else if (E) Q <= D;
endmodule

module SB_DFFES (output reg Q, input C, input E, input S, input D);
  initial Q = 1'b0;
  always @(posedge C, posedge S) if (S) Q <= 1'b1; else if (E) Q <= D;
endmodule

module SB_DFFN (output reg Q, input C, input D);
  initial Q = 1'b0;
  always @(negedge C) Q <= D;
endmodule
