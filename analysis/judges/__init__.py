"""Model judges and automatic metrics, held against a study's raters and never mixed with them."""
