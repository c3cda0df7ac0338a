// Xilinx 7-series primitives. A table is a tree of multiplexers, so that an x on a pin it ignores stays out.
// primitives.py relies on the layout: ports on one line, then a line for each parameter.

module LUT1 (output O, input I0);
  parameter [1:0] INIT = 2'h0;
  assign O = I0 ? INIT[1] : INIT[0];
endmodule

module LUT2 (output O, input I0, input I1);
  parameter [3:0] INIT = 4'h0;
  wire [1:0] half2 = I1 ? INIT[3:2] : INIT[1:0];
  assign O = I0 ? half2[1] : half2[0];
endmodule

module LUT3 (output O, input I0, input I1, input I2);
  parameter [7:0] INIT = 8'h0;
  wire [3:0] half4 = I2 ? INIT[7:4] : INIT[3:0];
  wire [1:0] half2 = I1 ? half4[3:2] : half4[1:0];
  assign O = I0 ? half2[1] : half2[0];
endmodule

module LUT4 (output O, input I0, input I1, input I2, input I3);
  parameter [15:0] INIT = 16'h0;
  wire [7:0] half8 = I3 ? INIT[15:8] : INIT[7:0];
  wire [3:0] half4 = I2 ? half8[7:4] : half8[3:0];
  wire [1:0] half2 = I1 ? half4[3:2] : half4[1:0];
  assign O = I0 ? half2[1] : half2[0];
endmodule

module LUT5 (output O, input I0, input I1, input I2, input I3, input I4);
  parameter [31:0] INIT = 32'h0;
  wire [15:0] half16 = I4 ? INIT[31:16] : INIT[15:0];
  wire [7:0] half8 = I3 ? half16[15:8] : half16[7:0];
  wire [3:0] half4 = I2 ? half8[7:4] : half8[3:0];
  wire [1:0] half2 = I1 ? half4[3:2] : half4[1:0];
  assign O = I0 ? half2[1] : half2[0];
endmodule

module LUT6 (output O, input I0, input I1, input I2, input I3, input I4, input I5);
  parameter [63:0] INIT = 64'h0;
  wire [31:0] half32 = I5 ? INIT[63:32] : INIT[31:0];
  wire [15:0] half16 = I4 ? half32[31:16] : half32[15:0];
  wire [7:0] half8 = I3 ? half16[15:8] : half16[7:0];
  wire [3:0] half4 = I2 ? half8[7:4] : half8[3:0];
  wire [1:0] half2 = I1 ? half4[3:2] : half4[1:0];
  assign O = I0 ? half2[1] : half2[0];
endmodule

module LUT6_2 (output O6, output O5, input I0, input I1, input I2, input I3, input I4, input I5);
  parameter [63:0] INIT = 64'h0;
  wire [15:0] high16 = I4 ? INIT[63:48] : INIT[47:32];
  wire [7:0] high8 = I3 ? high16[15:8] : high16[7:0];
  wire [3:0] high4 = I2 ? high8[7:4] : high8[3:0];
  wire [1:0] high2 = I1 ? high4[3:2] : high4[1:0];
  wire upper = I0 ? high2[1] : high2[0];
  wire [15:0] low16 = I4 ? INIT[31:16] : INIT[15:0];
  wire [7:0] low8 = I3 ? low16[15:8] : low16[7:0];
  wire [3:0] low4 = I2 ? low8[7:4] : low8[3:0];
  wire [1:0] low2 = I1 ? low4[3:2] : low4[1:0];
  assign O5 = I0 ? low2[1] : low2[0];
  assign O6 = I5 ? upper : O5;
endmodule

module CARRY4 (output [3:0] CO, output [3:0] O, input CI, input CYINIT, input [3:0] DI, input [3:0] S);
  wire carry0 = CI | CYINIT;
  wire carry1 = S[0] ? carry0 : DI[0];
  wire carry2 = S[1] ? carry1 : DI[1];
  wire carry3 = S[2] ? carry2 : DI[2];
  wire carry4 = S[3] ? carry3 : DI[3];
  assign CO = {carry4, carry3, carry2, carry1};
  assign O = S ^ {carry3, carry2, carry1, carry0};
endmodule

module MUXF7 (output O, input I0, input I1, input S);
  assign O = S ? I1 : I0;
endmodule

module MUXF8 (output O, input I0, input I1, input S);
  assign O = S ? I1 : I0;
endmodule

module INV (output O, input I);
  assign O = ~I;
endmodule

module IBUF (output O, input I);
  assign O = I;
endmodule

module OBUF (output O, input I);
  assign O = I;
endmodule

module BUFG (output O, input I);
  assign O = I;
endmodule

module GND (output G);
  assign G = 1'b0;
endmodule

module VCC (output P);
  assign P = 1'b1;
endmodule

module FDRE (output reg Q, input C, input CE, input D, input R);
  parameter [0:0] INIT = 1'h0;
  parameter [0:0] IS_C_INVERTED = 1'h0;
  parameter [0:0] IS_D_INVERTED = 1'h0;
  parameter [0:0] IS_R_INVERTED = 1'h0;
  wire clock = C ^ IS_C_INVERTED;
  wire reset = R ^ IS_R_INVERTED;
  initial Q = INIT;
  always @(posedge clock) if (reset) Q <= 1'b0; else if (CE) Q <= D ^ IS_D_INVERTED;
endmodule

module FDSE (output reg Q, input C, input CE, input D, input S);
  parameter [0:0] INIT = 1'h1;
  parameter [0:0] IS_C_INVERTED = 1'h0;
  parameter [0:0] IS_D_INVERTED = 1'h0;
  parameter [0:0] IS_S_INVERTED = 1'h0;
  wire clock = C ^ IS_C_INVERTED;
  wire reset = S ^ IS_S_INVERTED;
  initial Q = INIT;
  always @(posedge clock) if (reset) Q <= 1'b1; else if (CE) Q <= D ^ IS_D_INVERTED;
endmodule

module FDCE (output reg Q, input C, input CE, input D, input CLR);
  parameter [0:0] INIT = 1'h0;
  parameter [0:0] IS_C_INVERTED = 1'h0;
  parameter [0:0] IS_D_INVERTED = 1'h0;
  parameter [0:0] IS_CLR_INVERTED = 1'h0;
  wire clock = C ^ IS_C_INVERTED;
  wire reset = CLR ^ IS_CLR_INVERTED;
  initial Q = INIT;
  always @(posedge clock, posedge reset) if (reset) Q <= 1'b0; else if (CE) Q <= D ^ IS_D_INVERTED;
endmodule

module FDPE (output reg Q, input C, input CE, input D, input PRE);
  parameter [0:0] INIT = 1'h1;
  parameter [0:0] IS_C_INVERTED = 1'h0;
  parameter [0:0] IS_D_INVERTED = 1'h0;
  parameter [0:0] IS_PRE_INVERTED = 1'h0;
  wire clock = C ^ IS_C_INVERTED;
  wire reset = PRE ^ IS_PRE_INVERTED;
  initial Q = INIT;
  always @(posedge clock, posedge reset) if (reset) Q <= 1'b1; else if (CE) Q <= D ^ IS_D_INVERTED;
endmodule
