package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.WordEmbedder;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClaimedWorkTest {

  private final Store store = Stores.inMemory();
  private final WordEmbedder embedder = new WordEmbedder();
  private final Queue<String> extracted = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final List<Engram> instances = new ArrayList<>();

  @AfterEach
  void close() {
    released.complete(null);
    instances.forEach(Engram::close);
  }

  private Engram instance(Store on, Consumer<EngramBuilder> changes) {
    Engram memory =
        Fixtures.engine(
            on,
            changes.andThen(
                settings -> {
                  settings.embedder(embedder);
                  settings.extractor((episodes, known) -> extract(episodes));
                }));
    instances.add(memory);
    return memory;
  }

  private Engram instance() {
    return instance(store, settings -> {});
  }

  /** The first call that sees the text "slow" hangs. */
  private List<FactProposal> extract(List<EpisodicEntry> episodes) {
    List<FactProposal> proposals = new ArrayList<>();
    for (EpisodicEntry episode : episodes) {
      boolean hangs = episode.text().equals("slow") && !extracted.contains("slow");
      extracted.add(episode.text());
      if (hangs) {
        released.join();
      }
      FactDraft fact = FactDraft.of("said", episode.text()).episodeIds(List.of(episode.id()));
      proposals.add(FactProposal.of(FactProposal.Action.ADD, fact));
    }
    return proposals;
  }

  @Test
  void threeInstancesThatShareAnOwnerExtractAndEmbedEachMessageOnce() {
    List<Engram> three = List.of(instance(), instance(), instance());
    for (int i = 0; i < 30; i++) {
      three.get(i % 3).record(ANN, EpisodeDraft.user("message " + i));
      three.forEach(memory -> memory.episodes(ANN).count());
    }

    await().until(() -> store.blobKeys(Names.journal(ANN)).size() == 60);
    assertThat(extracted).hasSize(30).doesNotHaveDuplicates();
    assertThat(embedder.texts).hasSize(60);
  }

  @Test
  void aClaimKeepsOthersOffUntilItRunsOutAndALateResultIsNotStoredTwice() {
    Engram first = instance();
    first.record(ANN, EpisodeDraft.user("slow"));
    await().until(() -> extracted.contains("slow"));

    Engram second = instance();
    second.episodes(ANN).count();
    second.flush();
    assertThat(extracted).hasSize(1);

    // Just past the lease of five minutes. From much further ahead, this instance's claim would
    // pass for a wrong clock's with the second, whose thread may look at the journal at any time.
    Clock pastTheLease = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(6));
    Engram later = instance(store, settings -> settings.clock(pastTheLease));
    later.episodes(ANN).count();
    later.flush();
    released.complete(null);
    first.flush();

    assertThat(extracted).hasSize(2);
    String id = later.facts(ANN).get("said").orElseThrow().id();
    assertThat(later.facts(ANN).lineage(id)).hasSize(1);
  }

  @Test
  void erasingAnEarlierMessageDoesNotWasteTheCallInFlight() {
    Engram memory = instance();
    memory.record(ANN, EpisodeDraft.user("early").id("early"));
    memory.flush();
    memory.record(ANN, EpisodeDraft.user("slow"));
    await().until(() -> extracted.contains("slow"));

    memory.erase(ANN, "early");
    released.complete(null);
    memory.flush();

    assertThat(extracted).containsExactly("early", "slow");
    assertThat(memory.facts(ANN).getAll("said")).hasSize(1);
  }

  @Test
  void aSlowModelCallForOneOwnerDoesNotHoldUpAnothers() {
    Engram memory = instance();
    memory.record(ANN, EpisodeDraft.user("slow"));
    await().until(() -> extracted.contains("slow"));

    memory.record(BOB, EpisodeDraft.user("quick"));

    await().until(() -> memory.facts(BOB).get("said").isPresent());
  }

  @Test
  void vectorsThatLandAfterTheirOwnersErasureAreRemoved() {
    Engram eraser = instance(store, settings -> settings.executor(work -> {}));
    Store late =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              if (method.equals("putBlobs")) {
                eraser.eraseOwner(ANN);
              }
              return call.get();
            });
    Engram indexer = instance(late, settings -> settings.executor(work -> {}));
    indexer.record(ANN, EpisodeDraft.user("secret"));

    indexer.flush();

    assertThat(embedder.texts).contains("secret");
    assertThat(store.blobKeys(Names.journal(ANN))).isEmpty();
  }
}
