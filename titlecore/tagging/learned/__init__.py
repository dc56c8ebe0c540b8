"""The learned method: a CRF, a span scorer and a gazetteer, trained on the weak labels of title marks."""
