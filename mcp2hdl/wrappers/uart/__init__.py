"""A serial link: frames of bytes with a checksum, on two wires."""
