"""How a page names people and companies, and how it refers back to them."""
