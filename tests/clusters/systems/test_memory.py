from copulanet import OrderSearch, alarm, simulate
from copulanet.workers.clients import local_client


def test_workers_of_500_megabytes_finish_a_million_rows():
    table = simulate(alarm(), 1_000_000, "nonlinear")
    expected = OrderSearch().fit(table).edges_
    with local_client(2, "500MB") as client:
        workers = set(client.nthreads())
        assert OrderSearch(client=client).fit(table).edges_.equals(expected)
        assert set(client.nthreads()) == workers  # None was killed and replaced.
