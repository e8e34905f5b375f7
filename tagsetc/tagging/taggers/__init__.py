"""The four taggers that COMBI-BOOTSTRAP combines (Zavrel and Daelemans 2000, section 3)."""
