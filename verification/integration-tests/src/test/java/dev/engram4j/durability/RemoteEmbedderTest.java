package dev.engram4j.durability;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.embed.VectorCodec;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.WordEmbedder;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Indexing shares a remote embedder's calls among owners, and makes a few at once. */
class RemoteEmbedderTest {
  private static final int OWNERS = 30;

  private final WordEmbedder words = new WordEmbedder();
  private final Store store = Stores.inMemory();
  private final Queue<List<String>> calls = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> answering = new CompletableFuture<>();
  private volatile String refused = "";
  private Engram memory;

  @AfterEach
  void close() {
    answering.complete(null);
    memory.close();
  }

  @Test
  void ownersThatArriveDuringACallShareTheNextAndGetTheirOwnVectors() {
    recordWhileTheEmbedderIsBusy();

    await().until(() -> IntStream.range(0, OWNERS).allMatch(this::hasItsVector));
    assertThat(calls).hasSizeLessThan(OWNERS / 2);
  }

  @Test
  void aTextThatIsRefusedCostsNoOtherOwnerItsVector() {
    refused = textOf(OWNERS / 2);

    recordWhileTheEmbedderIsBusy();
    memory.flush();

    assertThat(IntStream.range(0, OWNERS).filter(owner -> !hasItsVector(owner)))
        .containsExactly(OWNERS / 2);
  }

  @Test
  void aTextThatWasRefusedIsTriedAgainAfterTheNextLoad() {
    MemoryScope owner = MemoryScope.user("u0");
    refused = textOf(0);
    open(Embedder::of);
    answering.complete(null);
    record(0);
    memory.flush();
    assertThat(hasItsVector(0)).isFalse();
    refused = "";

    Internals.cacheOf(memory).evict(owner);
    memory.recall(owner, "Anything?");

    await().until(() -> hasItsVector(0));
  }

  @Test
  void aModelInProcessGetsOneMemoryAtATime() {
    open(Embedder::inProcess);
    IntStream.range(0, OWNERS).forEach(this::record);
    answering.complete(null);

    await().until(() -> IntStream.range(0, OWNERS).allMatch(this::hasItsVector));
    assertThat(calls).allMatch(texts -> texts.size() == 1);
  }

  private void recordWhileTheEmbedderIsBusy() {
    open(Embedder::of);
    for (int owner = 0; owner < 4; owner++) {
      int running = owner + 1;
      record(owner);
      await().until(() -> calls.size() == running);
    }
    IntStream.range(4, OWNERS).forEach(this::record);
    await().until(() -> waitingForCalls() >= OWNERS);
    assertThat(calls).hasSize(4);
    answering.complete(null);
  }

  private static long waitingForCalls() {
    return Thread.getAllStackTraces().values().stream()
        .map(List::of)
        .map(Object::toString)
        .filter(stack -> stack.contains("SharedCalls.embed") && stack.contains("Workers.join"))
        .count();
  }

  private void record(int owner) {
    memory.record(MemoryScope.user("u" + owner), EpisodeDraft.assistant(textOf(owner)));
  }

  private static String textOf(int owner) {
    return "Secret" + owner;
  }

  private boolean hasItsVector(int owner) {
    var journal = Internals.cacheOf(memory).of(MemoryScope.user("u" + owner));
    List<String> keys =
        store.blobKeys(journal.name()).stream().filter(Names::isVectorBlob).toList();
    float[] own = words.vector(textOf(owner));
    return journal.getBlobs(keys).values().stream()
        .flatMap(blob -> VectorCodec.read(blob, textOf(owner)).stream())
        .anyMatch(vectors -> vectors.passages() > 0 && vectors.dot(0, own) > 0.99 * length(own));
  }

  private static double length(float[] vector) {
    return Math.sqrt(
        IntStream.range(0, vector.length).mapToDouble(d -> vector[d] * vector[d]).sum());
  }

  private void open(BiFunction<String, Function<List<String>, List<float[]>>, Embedder> kind) {
    Embedder embedder =
        kind.apply(
            "hosted",
            texts -> {
              calls.add(List.copyOf(texts));
              answering.join();
              if (texts.contains(refused)) {
                throw Fixtures.fault();
              }
              return texts.stream().map(words::vector).toList();
            });
    memory = Fixtures.engine(store, builder -> builder.embedder(embedder));
  }
}
