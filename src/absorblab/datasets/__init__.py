"""From users' tables to specimens, stacks and spectra."""
