"""What C, C++ and Java have in common: reading, splicing, the wire and the loop over inputs."""
