package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * The owners as they can be served without the store. The code that reads and writes real journals
 * runs on these unchanged, and what it writes reaches only their {@link OfflineView}s.
 */
public final class OfflineOwners extends OwnerCache {
  private final OwnerCache online;
  private final BiFunction<OfflineOwners, MemoryScope, OfflineView> views;

  private OfflineOwners(
      OwnerCache online, BiFunction<OfflineOwners, MemoryScope, OfflineView> views) {
    super(online, new Nowhere(), null, online.expiry());
    this.online = online;
    this.views = views;
  }

  /**
   * Serves the owners from the cache. Each view is kept until the store has more to tell.
   *
   * @param maxAge how long after the store last confirmed a view that may still be shown
   */
  public static OfflineOwners cached(OwnerCache online, Duration maxAge) {
    return new OfflineOwners(
        online, (own, scope) -> online.of(scope).offline(own, own.now().minus(maxAge)));
  }

  /**
   * Serves one turn of an owner that is loading from a glimpse, and knows nothing of the others.
   */
  public static OfflineOwners glimpsed(
      OwnerCache online, OwnerJournal real, Glimpse glimpse, Predicate<Episode> isSearched) {
    Map<MemoryScope, OfflineView> views = new ConcurrentHashMap<>();
    OfflineOwners owners =
        new OfflineOwners(
            online,
            (own, scope) ->
                views.computeIfAbsent(
                    scope.owner(),
                    other -> new OfflineView(own, other, own.newView(other), false, null)));
    HotView.Tip tip = new HotView.Tip(glimpse.sequence(), Optional.empty());
    HotView seen = HotView.offline(owners.newIndex(real.owner(), isSearched), glimpse.state(), tip);
    views.put(real.owner(), new OfflineView(owners, real.owner(), seen, false, real));
    return owners;
  }

  public OfflineView view(MemoryScope scope) {
    return views.apply(this, scope);
  }

  /** Like {@link #view}, but empty once the memory is closed. */
  public Optional<OfflineView> viewIfOpen(MemoryScope scope) {
    return online.isClosed() ? Optional.empty() : Optional.of(view(scope));
  }

  @Override
  public OwnerJournal of(MemoryScope scope) {
    return view(scope).journal();
  }

  @Override
  void reweigh(OwnerJournal journal) {
    online.of(journal.owner()).reweigh();
  }

  /** Takes every write, and holds nothing. */
  private static final class Nowhere implements Store {
    @Override
    public boolean append(String journal, long sequence, byte[] payload) {
      return true;
    }

    @Override
    public boolean append(String journal, Position after, byte[] payload) {
      return true;
    }

    @Override
    public List<byte[]> read(String journal, long from, int limit) {
      return List.of();
    }

    @Override
    public void overwrite(String journal, Map<Long, byte[]> payloads) {}

    @Override
    public void putBlobs(String journal, Map<String, byte[]> blobs) {}

    @Override
    public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
      return Map.of();
    }

    @Override
    public List<String> blobKeys(String journal) {
      return List.of();
    }

    @Override
    public void deleteBlobs(String journal, Collection<String> keys) {}

    @Override
    public List<String> journals(String prefix, String after, int limit) {
      return List.of();
    }

    @Override
    public void scrub() {}

    @Override
    public boolean isRemote() {
      return false;
    }

    @Override
    public String location() {
      return "the cache";
    }

    @Override
    public void close() {}
  }
}
