package dev.engram4j.internal.admin;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What reading all of one journal's commits shows. Without keys, encrypted commits are checked by
 * their checksums alone.
 *
 * @param owner the owner, or the journal's name if no commit tells it
 * @param damaged what is wrong, by commit
 * @param locked why the commits since the owner's last erasure cannot be decrypted, if they cannot
 */
record JournalCheck(String owner, NavigableMap<Long, String> damaged, Optional<String> locked) {
  static JournalCheck of(Store store, String journal, @Nullable KeyProvider keys) {
    JournalCodec codec = new JournalCodec(journal, MemoryScope.shared("unknown"), keys);
    JournalCheck first = of(store, journal, codec);
    // If a key fails on one commit but opens a later one, the key is right and the first commit is
    // damaged. The codec knows that only after a first pass.
    return first.locked().isPresent() && keys != null ? of(store, journal, codec) : first;
  }

  private static JournalCheck of(Store store, String journal, JournalCodec codec) {
    String owner = "the journal " + journal;
    NavigableMap<Long, String> damaged = new TreeMap<>();
    Optional<String> locked = Optional.empty();
    long sequence = 1;
    List<byte[]> page;
    do {
      page = store.read(journal, sequence, OwnerJournal.PAGE);
      for (Decoded decoded : codec.decode(sequence, page)) {
        RuntimeException failure = decoded.failure();
        if (decoded.commit().marker() instanceof Marker.Everything) {
          locked = Optional.empty();
        }
        if (failure instanceof DamageException) {
          damaged.put(sequence, String.valueOf(failure.getMessage()));
        } else if (failure != null) {
          locked = Optional.of(String.valueOf(failure.getMessage()));
        }
        for (Entry entry : decoded.commit().entries()) {
          owner = entry instanceof Entry.Owner named ? named.owner().toString() : owner;
        }
        sequence++;
      }
    } while (page.size() == OwnerJournal.PAGE);
    return new JournalCheck(owner, damaged, locked);
  }

  /** Returns a sentence, without its full stop, on one of the damaged commits. */
  String finding(long sequence) {
    return "commit " + sequence + " of " + owner + " " + damaged.get(sequence);
  }
}
