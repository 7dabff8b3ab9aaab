package dev.engram4j.internal.journal;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.spi.store.Store;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** Reads chosen commits from the middle of a journal. */
record CommitRanges(Store store, String journal, JournalCodec codec) {
  /** Commits this near to each other are read in one call, with those between them. */
  private static final int NEAR = 16;

  /** Returns the entries of the commits, or nothing if any cannot be read. A tombstone has none. */
  Optional<NavigableMap<Long, List<Entry>>> read(Collection<Long> sequences) {
    NavigableMap<Long, List<Entry>> commits = new TreeMap<>();
    NavigableSet<Long> wanted = new TreeSet<>(sequences);
    for (Long first = wanted.ceiling(0L); first != null; first = wanted.higher(commits.lastKey())) {
      long last = endOfRun(first, wanted);
      List<byte[]> page = store.read(journal, first, (int) (last - first + 1));
      for (long sequence : wanted.subSet(first, true, last, true)) {
        int index = (int) (sequence - first);
        Decoded decoded =
            codec
                .decode(sequence, List.of(index < page.size() ? page.get(index) : new byte[0]))
                .get(0);
        if (decoded.failure() != null) {
          return Optional.empty();
        }
        commits.put(sequence, decoded.commit().entries());
      }
    }
    return Optional.of(commits);
  }

  private static long endOfRun(long first, NavigableSet<Long> wanted) {
    long last = first;
    while (true) {
      long next =
          requireNonNull(wanted.floor(Math.min(last + NEAR, first + OwnerJournal.PAGE - 1)));
      if (next == last) {
        return last;
      }
      last = next;
    }
  }
}
