import networkx as nx
import numpy as np

from benchmarks.networks.genes import expression, regulatory_network


def test_only_regulators_have_targets_and_hubs_have_many():
    hubs, flat = (regulatory_network(300, 60, hubs) for hubs in (True, False))
    assert {source for source, _ in hubs.edges} <= {f"G{j + 1}" for j in range(60)}
    assert max(dict(hubs.out_degree).values()) > 3 * max(dict(flat.out_degree).values())


def test_only_linked_genes_depend_on_each_other():
    network = nx.DiGraph([(f"a{k}", f"b{k}") for k in range(10)])
    correlations = expression(network, 5000).corr("spearman").abs().to_numpy()
    linked = nx.to_numpy_array(network) > 0
    assert np.median(correlations[linked]) > 0.2
    assert np.triu(correlations * ~linked, 1).max() < 0.06


def test_the_share_of_zeros():
    assert ((expression(regulatory_network(20), 200, zeros=0.9) == 0).mean() == 0.9).all()
