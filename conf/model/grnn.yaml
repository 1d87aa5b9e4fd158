# A GRNN at the foam paper's fixed spread.
name: grnn
kind: grnn
spread: 2.4
