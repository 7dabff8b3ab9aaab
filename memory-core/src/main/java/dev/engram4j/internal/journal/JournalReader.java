package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.Envelope;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.spi.store.Store;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Keeps a hot view up with its journal in the store.
 *
 * <p>Stores do lose their newest commits: in a failover, a restore, or a crash without {@code
 * fsync}. So every read names the view's last commit. If the store no longer has it, a new view is
 * loaded aside and takes the old one's place, and no reader sees it half built.
 */
final class JournalReader {
  private enum CatchUp {
    CURRENT,
    LOST,
    REPAIRED
  }

  private final Store store;
  private final String name;
  private final JournalCodec codec;
  private final Supplier<HotView> newView;
  private final Consumer<String> onLoss;

  /** Held while the whole journal is read, so that only one thread does. */
  private final Lock loading = new ReentrantLock();

  private volatile HotView view;
  private volatile boolean loaded;

  /** Takes what to tell, in words, when the store is found to have lost commits. */
  JournalReader(
      Store store,
      String name,
      JournalCodec codec,
      Supplier<HotView> newView,
      Consumer<String> onLoss) {
    this.store = store;
    this.name = name;
    this.codec = codec;
    this.newView = newView;
    this.onLoss = onLoss;
    this.view = newView.get();
  }

  HotView view() {
    return view;
  }

  boolean isLoaded() {
    return loaded;
  }

  /** Reads what is new, and returns the view that has it. */
  HotView fetch() {
    HotView seen = view;
    if (loaded && readOn(seen) == CatchUp.CURRENT) {
      return seen;
    }
    // One thread loads; those that waited for it then find little left to read.
    loading.lock();
    try {
      HotView next = view;
      for (CatchUp read = readOn(next); read != CatchUp.CURRENT; read = readOn(next)) {
        if (read == CatchUp.LOST) {
          onLoss.accept("commit " + next.tip().sequence() + " and perhaps some before it");
        }
        codec.forgetKeys();
        next = newView.get();
      }
      view = next;
      loaded = true;
      return next;
    } finally {
      loading.unlock();
    }
  }

  /** Applies the commits past a view's, unless it turns out that the view must be loaded afresh. */
  private CatchUp readOn(HotView target) {
    boolean isWarm = target.tip().sequence() > 0;
    while (true) {
      HotView.Tip tip = target.tip();
      Optional<List<byte[]>> read =
          tip.position().isPresent()
              ? store.read(name, tip.position().get(), OwnerJournal.PAGE)
              : Optional.of(store.read(name, tip.sequence() + 1, OwnerJournal.PAGE));
      if (read.isEmpty() || read.get().isEmpty()) {
        return read.isPresent() ? CatchUp.CURRENT : CatchUp.LOST;
      }
      List<byte[]> page = read.get();
      if (fillsOldHole(tip.sequence() + 1, page)) {
        continue;
      }
      List<Decoded> commits = codec.decode(tip.sequence() + 1, page);
      if (isWarm && commits.stream().anyMatch(JournalReader::isRepair)) {
        return CatchUp.REPAIRED;
      }
      apply(target, tip, page, commits);
      if (page.size() < OwnerJournal.PAGE
          && commits.stream().noneMatch(c -> c.isTombstone() || c.failure() != null)) {
        // Otherwise an erasure's marker follows, and may have been appended after this page was
        // read.
        return CatchUp.CURRENT;
      }
    }
  }

  private static boolean isRepair(Decoded decoded) {
    return decoded.commit().marker() instanceof Marker.Items items
        && items.reach().targets().contains(Marker.Reach.DAMAGE);
  }

  /** Applies consecutive commits that follow a tip. */
  void apply(HotView target, HotView.Tip after, List<byte[]> payloads, List<Decoded> commits) {
    target.change(
        state -> {
          HotView.Tip tip = after;
          for (int i = 0; i < commits.size(); i++) {
            Decoded decoded = commits.get(i);
            HotView.Tip next =
                tip.next(payloads.get(i), !(decoded.failure() instanceof DamageException));
            target.apply(tip, next, decoded);
            if (decoded.commit().marker() instanceof Marker.Everything) {
              codec.forgetKeys();
            }
            tip = next;
          }
        });
  }

  /**
   * A commit without a checksum was appended without checking that the one before it was still
   * there, so a hole before it is a loss that its writer had not noticed. This fills such holes
   * with tombstones, and returns whether it did. Any other hole is damage.
   */
  private boolean fillsOldHole(long from, List<byte[]> page) {
    boolean filled = false;
    for (int start = 0; start < page.size(); start++) {
      int end = start;
      while (end < page.size() && page.get(end).length == 0) {
        end++;
      }
      if (end > start
          && Envelope.lacksChecksum(end < page.size() ? page.get(end) : firstFrom(from + end))) {
        store.appendAll(
            name, from + start, Collections.nCopies(end - start, JournalCodec.filler()));
        if (store.read(name, from + start, end - start).stream()
            .allMatch(slot -> slot.length > 0)) {
          onLoss.accept("commits " + (from + start) + " to " + (from + end - 1));
          filled = true;
        }
      }
      start = end;
    }
    return filled;
  }

  /** Returns the first commit from a slot on, or no bytes if there is none. */
  private byte[] firstFrom(long slot) {
    for (long from = slot; ; from += OwnerJournal.PAGE) {
      List<byte[]> page = store.read(name, from, OwnerJournal.PAGE);
      Optional<byte[]> first = page.stream().filter(payload -> payload.length > 0).findFirst();
      if (first.isPresent() || page.size() < OwnerJournal.PAGE) {
        return first.orElse(new byte[0]);
      }
    }
  }
}
