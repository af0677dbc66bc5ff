"""CF's ragged arrays as one run of samples, each with its profile's time and position."""

import numpy as np

from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Indices
from oceanahead.read import cf
from oceanahead.read.variables import Contents, Variable

_PACKING = ("scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned")


def unragged(contents: Contents) -> Contents:
    counters = [counter for counter in contents.variables.values() if _counts_samples(counter, contents)]
    if counters:
        # The World Ocean Database gives each variable a dimension of its own, with no samples where a cast lacks it.
        longest = max(counters, key=lambda counter: contents.sizes[cf.text(counter, "sample_dimension")])
        samples, counts = cf.text(longest, "sample_dimension"), _integers(longest)
        check_decoded_size(8 * counts.sum(), "These profiles", "Send fewer of them.")
        for counter in counters:
            if counter is not longest and counter.dims == longest.dims:
                contents = _aligned(contents, counter, samples, counts)
        contents = _spread(contents, longest.dims[0], samples, np.repeat(np.arange(len(counts)), counts))
    for index in list(contents.variables.values()):
        profiles = cf.text(index, "instance_dimension")
        if index.ndim == 1 and profiles in contents.sizes:
            owners = _integers(index)
            if ((owners >= 0) & (owners < contents.sizes[profiles])).all():
                contents = _spread(contents, profiles, index.dims[0], owners)
    return contents


def _counts_samples(variable: Variable, contents: Contents) -> bool:
    samples = cf.text(variable, "sample_dimension")
    if variable.ndim != 1 or samples not in contents.sizes:
        return False
    counts = _integers(variable)
    return bool(counts.min(initial=0) >= 0 and counts.sum() == contents.sizes[samples])


def _integers(variable: Variable) -> Indices:
    return np.asarray(np.nan_to_num(cf.numbers(variable)).clip(-1, 2**40), np.intp)


def _spread(contents: Contents, profiles: str, samples: str, owners: Indices) -> Contents:
    """The variables of each profile, repeated for its samples when they are read."""

    def repeated(variable: Variable) -> Variable:
        def read(key: tuple[int | slice, ...]) -> object:
            return cf.stored(variable)[owners[key]]

        return Variable(
            variable.name, (samples,), owners.shape, variable.dtype, variable.attrs, read, variable.encoding
        )

    own = [v for v in contents.variables.values() if v.dims == (profiles,) and v.dtype.kind in "fiuM"]
    return contents.assign(*map(repeated, own))


def _aligned(contents: Contents, counter: Variable, samples: str, all_counts: Indices) -> Contents:
    """The variables that `counter` counts, moved onto `samples`. A cast with only some of them cannot be."""
    counts, dim = _integers(counter), cf.text(counter, "sample_dimension")
    is_whole = counts == all_counts

    def moved(variable: Variable) -> Variable:
        def read(key: tuple[int | slice, ...]) -> object:
            values = np.full(all_counts.sum(), np.nan)
            values[is_whole.repeat(all_counts)] = cf.numbers(variable)[is_whole.repeat(counts)]
            return values[key]

        attrs = {name: value for name, value in variable.attrs.items() if name not in _PACKING}
        return Variable(variable.name, (samples,), (int(all_counts.sum()),), np.dtype(float), attrs, read)

    return contents.assign(
        *(moved(v) for v in contents.variables.values() if v.dims == (dim,) and v.dtype.kind in "fiu")
    )
