"""The `bilstm-crf` entity model of Lample et al. (2016), over any embeddings or none."""
