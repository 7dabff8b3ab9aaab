package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Envelope;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.spi.store.Store;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Keeps a hot view up with its journal in the store.
 *
 * <p>Stores do lose their newest commits: in a failover, a restore, or a crash without {@code
 * fsync}. So every read names the view's last commit. If the store no longer has it, a new view is
 * loaded aside. The erasures that it lacks are repeated, and only then does it take the old one's
 * place.
 */
final class JournalReader implements ViewSource {
  /** The {@linkplain Segment#size size} of a checkpoint that loads in about a second. */
  private static final int QUICK_SIZE = 40_000;

  private enum CatchUp {
    CURRENT,
    LOST,
    OUTDATED
  }

  private final OwnerCache cache;
  private final Store store;
  private final String name;
  private final MemoryScope owner;
  private final JournalCodec codec;
  private final Consumer<String> onLoss;

  /** Held while the whole journal is read, so that only one thread does. */
  private final Lock loading = new ReentrantLock();

  /** Tells the segments of the first load, once that is admitted. */
  private final CompletableFuture<List<Segment>> firstSegments = new CompletableFuture<>();

  private volatile HotView view;
  private volatile boolean loaded;
  private volatile Instant confirmedAt = Instant.MIN;

  /**
   * Reads on from a view.
   *
   * @param onLoss is told, in words, when the store is found to have lost commits
   */
  JournalReader(
      OwnerCache cache,
      String name,
      MemoryScope owner,
      JournalCodec codec,
      HotView view,
      Consumer<String> onLoss) {
    this.cache = cache;
    this.store = cache.store();
    this.name = name;
    this.owner = owner;
    this.codec = codec;
    this.onLoss = onLoss;
    this.view = view;
  }

  @Override
  public HotView view() {
    return view;
  }

  @Override
  public boolean isLoaded() {
    return loaded;
  }

  /** Tells the segments that a first load is about to read, unless that is over. */
  void whileLoading(Consumer<List<Segment>> listener) {
    if (!loaded) {
      var unused = firstSegments.thenAccept(listener);
    }
  }

  boolean loadsSlowly() {
    List<Segment> segments = firstSegments.getNow(List.of());
    return !loaded
        && (segments.isEmpty() || segments.stream().mapToLong(Segment::size).sum() > QUICK_SIZE);
  }

  /** Returns when the store last showed the view to be current. */
  Instant confirmedAt() {
    return confirmedAt;
  }

  @Override
  public HotView fetch() {
    HotView seen = view;
    // What is known is taken before the read, or an erasure made meanwhile would seem lost.
    Optional<ErasureLog> known = cache.erasures().of(name);
    if (loaded
        && readOn(seen, () -> {}) == CatchUp.CURRENT
        && known.stream().allMatch(log -> seen.history().follows(log.history()))) {
      return confirmed(seen);
    }
    // One thread loads; those that waited for it then find little left to read.
    loading.lock();
    try {
      view = load();
      loaded = true;
      return confirmed(view);
    } finally {
      loading.unlock();
    }
  }

  @Override
  public void beforeChange() {}

  @Override
  public void afterAppend(HotView changed) {
    cache.erasures().note(name, changed.erasureLog(), true);
  }

  private HotView confirmed(HotView current) {
    confirmedAt = cache.now();
    cache.noteUse();
    cache.erasures().note(name, current.erasureLog(), false);
    return current;
  }

  private HotView load() {
    ErasureLog known = cache.erasures().of(name).orElseGet(view::erasureLog);
    HotView next;
    try (Admission.Ticket ticket = cache.admission().ticket()) {
      next = current(view, ticket);
    }
    if (!next.history().follows(known.history())) {
      next = cache.repeat(name, owner, next, LostErasures.of(known, next));
      if (next.read(OwnerState::isWhole)) {
        cache.erasures().forget(name, known);
      }
    }
    return next;
  }

  /** Returns a view once it has caught up, or another that has if that one cannot. */
  private HotView current(HotView first, Admission.Ticket ticket) {
    for (HotView next = first; ; next = cache.newView(owner)) {
      boolean isEmpty = next.tip().sequence() == 0;
      Optional<CheckpointReader> checkpoints =
          cache.checkpointReader(name, owner, codec).filter(any -> isEmpty);
      Optional<HotView> restored = checkpoints.flatMap(reader -> restore(reader, ticket));
      if (restored.isPresent()) {
        return restored.get();
      }
      CatchUp read = readOn(next, ticket::admitUnknown);
      if (read == CatchUp.CURRENT) {
        if (checkpoints.isPresent()) {
          next.read(OwnerState::checkpoint).spoil(Names.HEAD_BLOB);
        }
        return next;
      } else if (read == CatchUp.LOST) {
        onLoss.accept("commit " + next.tip().sequence() + " and perhaps some before it");
      }
      codec.forgetKeys();
    }
  }

  /** Returns a view from the checkpoint, if the journal still goes on from that. */
  private Optional<HotView> restore(CheckpointReader reader, Admission.Ticket ticket) {
    Optional<CheckpointHead> head = reader.head();
    head.ifPresent(found -> ticket.admit(found.weight()));
    firstSegments.complete(head.map(CheckpointHead::segments).orElse(List.of()));
    return head.flatMap(
            found ->
                reader
                    .restore(found)
                    .map(state -> new HotView(cache.newIndex(owner), state, found)))
        .filter(restored -> readOn(restored, () -> {}) == CatchUp.CURRENT);
  }

  /**
   * Applies the commits past a view's, unless it turns out that the view must be loaded afresh.
   *
   * @param ifLong is run before each page that is full
   */
  private CatchUp readOn(HotView target, Runnable ifLong) {
    boolean isWarm = target.tip().sequence() > 0;
    while (true) {
      HotView.Tip tip = target.tip();
      Optional<List<byte[]>> read =
          tip.position().isPresent()
              ? store.read(name, tip.position().get(), OwnerJournal.PAGE)
              : Optional.of(store.read(name, tip.sequence() + 1, OwnerJournal.PAGE));
      if (read.isEmpty()) {
        return CatchUp.LOST;
      } else if (target.isHandedOver()) {
        return CatchUp.OUTDATED;
      } else if (read.get().isEmpty()) {
        return CatchUp.CURRENT;
      }
      List<byte[]> page = read.get();
      if (page.size() >= OwnerJournal.PAGE) {
        ifLong.run();
      }
      if (fillsOldHole(tip.sequence() + 1, page)) {
        continue;
      }
      List<Decoded> commits = codec.decode(tip.sequence() + 1, page);
      if (isWarm && commits.stream().anyMatch(JournalReader::isRepair)) {
        return CatchUp.OUTDATED;
      }
      try {
        target.apply(tip, page, commits, codec);
      } catch (HotView.HandedOver e) {
        return CatchUp.OUTDATED;
      }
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
