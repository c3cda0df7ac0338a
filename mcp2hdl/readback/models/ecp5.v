// ECP5 primitives. A table is a tree of multiplexers, so that an x on a pin it ignores stays out.
// primitives.py relies on the layout: ports on one line, then a line for each parameter.

module LUT4 (input A, input B, input C, input D, output Z);
  parameter [15:0] INIT = 16'h0;
  wire [7:0] half8 = D ? INIT[15:8] : INIT[7:0];
  wire [3:0] half4 = C ? half8[7:4] : half8[3:0];
  wire [1:0] half2 = B ? half4[3:2] : half4[1:0];
  assign Z = A ? half2[1] : half2[0];
endmodule

// CIN comes last, so that reading back looks at it only where the other pins let it through.
module CCU2C (input A0, input B0, input C0, input D0, input A1, input B1, input C1, input D1, input CIN, output S0, output S1, output COUT);
  parameter [15:0] INIT0 = 16'h0;
  parameter [15:0] INIT1 = 16'h0;
  parameter [23:0] INJECT1_0 = "YES";
  parameter [23:0] INJECT1_1 = "YES";
  wire [7:0] low8 = D0 ? INIT0[15:8] : INIT0[7:0];
  wire [3:0] low4 = C0 ? low8[7:4] : low8[3:0];
  wire [1:0] low2 = B0 ? low4[3:2] : low4[1:0];
  wire low_passes = A0 ? low2[1] : low2[0];
  wire low_makes = B0 ? (A0 ? INIT0[3] : INIT0[2]) : (A0 ? INIT0[1] : INIT0[0]);
  assign S0 = low_passes ^ (INJECT1_0 == "YES" ? 1'b0 : CIN);
  wire middle = low_passes ? CIN : INJECT1_0 != "YES" && low_makes;
  wire [7:0] high8 = D1 ? INIT1[15:8] : INIT1[7:0];
  wire [3:0] high4 = C1 ? high8[7:4] : high8[3:0];
  wire [1:0] high2 = B1 ? high4[3:2] : high4[1:0];
  wire high_passes = A1 ? high2[1] : high2[0];
  wire high_makes = B1 ? (A1 ? INIT1[3] : INIT1[2]) : (A1 ? INIT1[1] : INIT1[0]);
  assign S1 = high_passes ^ (INJECT1_1 == "YES" ? 1'b0 : middle);
  assign COUT = high_passes ? middle : INJECT1_1 != "YES" && high_makes;
endmodule

module PFUMX (input ALUT, input BLUT, input C0, output Z);
  assign Z = C0 ? ALUT : BLUT;
endmodule

module L6MUX21 (input D0, input D1, input SD, output Z);
  assign Z = SD ? D1 : D0;
endmodule

module TRELLIS_FF (input CLK, input LSR, input CE, input DI, input M, output reg Q);
  parameter [95:0] GSR = "ENABLED";
  parameter [95:0] CEMUX = "1";
  parameter [95:0] CLKMUX = "CLK";
  parameter [95:0] LSRMUX = "LSR";
  parameter [95:0] SRMODE = "LSR_OVER_CE";
  parameter [95:0] REGSET = "RESET";
  parameter [95:0] LSRMODE = "LSR";
  wire unused_global_reset = |GSR;
  wire clock = CLK ^ (CLKMUX == "INV");
  wire enable = CEMUX == "1" ? 1'b1 : CEMUX == "0" ? 1'b0 : CE ^ (CEMUX == "INV");
  wire reset = LSR ^ (LSRMUX == "INV");
  wire at_once = SRMODE == "ASYNC" && reset;
  wire preset = LSRMODE == "PRLD" ? M : REGSET == "SET";
  initial Q = LSRMODE == "PRLD" ? 1'bx : REGSET == "SET";
  always @(posedge clock, posedge at_once)
    if (at_once) Q <= preset;
    else Q <= reset ? preset : enable ? DI : Q;
endmodule
