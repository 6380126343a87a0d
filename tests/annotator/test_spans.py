from hypothesis import given
from hypothesis import strategies as st

from annotator import blobs, inventory, spans

SIZES = st.sampled_from([0, 1, 900, spans.FILE_BYTES // 2, spans.FILE_BYTES - 1, spans.FILE_BYTES + 1])


def stored(contents):
    with blobs.storing() as put:
        return list(spans.store(contents, put))


@given(st.lists(SIZES, max_size=8), st.randoms(use_true_random=False))
def test_each_address_gives_its_content_in_any_order(sizes, chance):
    contents = [bytes([number]) * size for number, size in enumerate(sizes)]
    pairs = [*zip(stored(contents), contents, strict=True), ("", b"")]
    chance.shuffle(pairs)

    assert list(spans.read_each(address for address, _content in pairs)) == [content for _address, content in pairs]
    assert all(len(address) <= spans.LONGEST_ADDRESS for address, _content in pairs)


def test_small_contents_share_a_file_and_a_large_one_has_its_own():
    large = b"x" * (spans.FILE_BYTES + 1)

    first, second, third = stored([b"a", b"bc", large])

    assert list(inventory.names_in([first, second])) == [blobs.storage_name(blobs.put(b"abc"))] * 2
    assert third == blobs.put(large)
