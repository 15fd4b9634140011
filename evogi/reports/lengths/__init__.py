"""Length generalisation: accuracy on fresh members and near misses of each length, for a run or a sweep."""
