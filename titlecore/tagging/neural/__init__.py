"""The neural method: a pretrained encoder reads the sentences that the learned method is unsure of."""
