"""Summarising a paper by picking its sentences (Mehta, Arora and Majumder)."""
