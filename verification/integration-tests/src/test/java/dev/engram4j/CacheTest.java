package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Internals;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CacheTest extends OnSqlite {

  @Test
  void theCacheStaysWithinItsBytesAndEvictedOwnersComeBackWhole() {
    memory = open(builder -> builder.cacheBytes(200_000));
    for (int user = 0; user < 60; user++) {
      memory.record(
          MemoryScope.user("u" + user),
          EpisodeDraft.event("note" + user + " filler".repeat(1_000)));
    }

    assertThat(Internals.cacheOf(memory).cachedBytes()).isBetween(1L, 200_000L);
    for (int user = 0; user < 60; user++) {
      assertThat(memory.recall(MemoryScope.user("u" + user), "note" + user).episodes()).hasSize(1);
    }
  }

  @Test
  void anEvictedOwnerIsLoadedAgainFromItsFirstCommitAndACachedOneIsNot() {
    assertThat(ownersReloaded(100_000_000)).isZero();
    // Each owner holds over 14,000 bytes of text, so at most 14 of the 60 fit.
    assertThat(ownersReloaded(200_000)).isBetween(46, 60);
  }

  @Test
  void theEstimatedWeightFollowsTheTextHeld() {
    memory.record(ANN, EpisodeDraft.event("A short note"));
    long before = cachedBytes();

    Turn large = memory.record(ANN, EpisodeDraft.event(" filler".repeat(50_000)));
    assertThat(cachedBytes() - before).isBetween(350_000L, 4 * 350_000L);

    large.retract();
    assertThat(cachedBytes() - before).isLessThan(35_000L);
  }

  private long cachedBytes() {
    return Internals.cacheOf(memory).cachedBytes();
  }

  /** Writes 60 owners, reads each back, and counts those whose first commit was fetched again. */
  private static int ownersReloaded(long cacheBytes) {
    Set<Object> reloaded = ConcurrentHashMap.newKeySet();
    Store heap = Stores.inMemory();
    InvocationHandler spy =
        (proxy, method, arguments) -> {
          Object result = method.invoke(heap, arguments);
          if (method.getName().equals("read")
              && arguments[1].equals(1L)
              && !((List<?>) result).isEmpty()) {
            reloaded.add(arguments[0]);
          }
          return result;
        };
    Store store =
        (Store)
            Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, spy);
    EngramBuilder builder = Engram.builder().keywordOnly().cacheBytes(cacheBytes);
    try (Engram spied = Engine.open(builder.settings(), store)) {
      List<MemoryScope> owners =
          IntStream.range(0, 60).mapToObj(i -> MemoryScope.user("u" + i)).toList();
      String filler = " filler".repeat(2_000);
      owners.forEach(owner -> spied.record(owner, EpisodeDraft.event(owner.ownerId() + filler)));
      spied.flush();
      reloaded.clear();

      for (MemoryScope owner : owners) {
        assertThat(spied.episodes(owner).list(10).items())
            .extracting(EpisodicEntry::text)
            .containsExactly(owner.ownerId() + filler);
      }
      return reloaded.size();
    }
  }

  @Test
  void anOwnerTooLargeForTheCacheKeepsItsFactsAndNewestEpisodesSearchable() {
    memory = open(builder -> builder.cacheBytes(200_000));
    memory.facts(ANN).put("boat", "kayak");
    memory.record(
        ANN,
        IntStream.range(0, 1_000)
            .mapToObj(i -> EpisodeDraft.event("Shipped parcel ref" + i))
            .toList());

    assertThat(memory.recall(ANN, "ref999").episodes()).hasSize(1);
    assertThat(memory.recall(ANN, "ref0").episodes()).isEmpty();
    assertThat(memory.recall(ANN, "kayak").facts()).hasSize(1);
    assertThat(memory.episodes(ANN).count()).isEqualTo(1_000);
  }
}
