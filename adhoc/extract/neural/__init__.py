"""The default extractor: a fine-tuned encoder that answers a relation's questions."""
