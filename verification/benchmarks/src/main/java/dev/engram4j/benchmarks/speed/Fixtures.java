package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.spi.Embedder;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/**
 * The text and the filled stores that the parts start from. Only filling uses cached embeddings. A
 * filled SQLite file is kept for later runs, and each measurement gets a copy of it.
 */
final class Fixtures implements AutoCloseable {
  static final MemoryScope OWNER = MemoryScope.user("owner");

  static final int CONVERSATION_MESSAGES = 20;
  private static final Duration HISTORY = Duration.ofDays(730);

  private final Options options;
  private final ChatText text;
  private final Path kept;
  private final Path scratch;
  private @Nullable CachingEmbedder cache;
  private int files;
  private boolean warm;

  Fixtures(Options options) throws IOException {
    this.options = options;
    this.text = new ChatText(options.data());
    this.kept = Files.createDirectories(CachingEmbedder.defaultFolder().resolve("speed"));
    // Not in the temporary folder, which may be in memory and make every commit free.
    this.scratch = Files.createTempDirectory(kept, "run");
  }

  /** Returns the default settings, except that a turn may never go on without its memory. */
  static EngramBuilder strict(String store) {
    return Engram.builder()
        .store(store)
        .failTurns(true)
        .turnDeadline(Duration.ofMinutes(2))
        .cacheBytes(Runtime.getRuntime().maxMemory() / 2);
  }

  Options options() {
    return options;
  }

  ChatText text() {
    return text;
  }

  /** Returns enough exchanges for one {@link Race}. */
  List<Exchange> exchanges() {
    return text.exchanges(2 * options.samples());
  }

  Embedder cachedEmbedder() {
    if (cache == null) {
      cache = new CachingEmbedder();
    }
    return cache;
  }

  /** Returns the path of a SQLite store that does not exist yet. */
  String emptyStore() {
    return scratch.resolve(files++ + ".db").toString();
  }

  /** Returns a SQLite store in which {@link #OWNER} has this many episodes. */
  String storeOfOneOwner(int episodes) throws IOException {
    return store("owner-" + episodes, memory -> fill(memory, OWNER, text.messages(0, episodes), 2));
  }

  /** Returns a copy of the SQLite store of this name, which is filled first if it is not kept. */
  String store(String name, Consumer<Engram> filler) throws IOException {
    return store(name, builder -> builder.embedder(cachedEmbedder()), filler);
  }

  /** Like {@link #store(String, Consumer)}, with no vectors and one flush to disk in all. */
  String keywordOnlyStore(String name, Consumer<Engram> filler) throws IOException {
    return store(
        name,
        EngramBuilder::keywordOnly,
        memory ->
            StoreExtras.of(((Engine) memory).owners().store()).inBulk(() -> filler.accept(memory)));
  }

  private String store(String name, UnaryOperator<EngramBuilder> settings, Consumer<Engram> filler)
      throws IOException {
    return storeBy(
        name,
        file -> {
          try (Engram memory = settings.apply(strict(file)).build()) {
            filler.accept(memory);
            memory.flush();
          }
        });
  }

  /** Like {@link #store(String, Consumer)}, for a filler that opens the file itself. */
  String storeBy(String name, Consumer<String> filler) throws IOException {
    Path original = kept.resolve(name + ".db");
    if (options.fresh() || !Files.exists(original)) {
      System.err.println("Filling " + original);
      String draft = emptyStore();
      filler.accept(draft);
      Files.move(Path.of(draft), original, StandardCopyOption.REPLACE_EXISTING);
    }
    return Files.copy(original, Path.of(emptyStore())).toString();
  }

  /**
   * Records messages as conversations spread over the past two years. Repeating it adds nothing.
   */
  static void fill(Engram memory, MemoryScope owner, List<Message> messages, int perCommit) {
    Instant start = Instant.now().minus(HISTORY);
    Duration step = HISTORY.dividedBy(messages.size());
    for (int from = 0; from < messages.size(); from += perCommit) {
      memory.record(
          owner.conversation("past-" + from / CONVERSATION_MESSAGES),
          IntStream.range(from, Math.min(messages.size(), from + perCommit))
              .mapToObj(
                  i ->
                      EpisodeDraft.of(messages.get(i).role(), messages.get(i).text())
                          .id("m" + i)
                          .time(start.plus(step.multipliedBy(i))))
              .toList());
    }
  }

  /** Returns LangChain4j's store with the messages of {@link #storeOfOneOwner}. */
  InMemoryEmbeddingStore<TextSegment> stockStore(int records) {
    InMemoryEmbeddingStore<TextSegment> store = new InMemoryEmbeddingStore<>();
    List<Message> messages = text.messages(0, records);
    store.addAll(
        messages.stream().map(message -> Embedding.from(stockVector(message))).toList(),
        messages.stream().map(message -> TextSegment.from(message.text())).toList());
    return store;
  }

  ContentRetriever stockRetriever(int records, EmbeddingModel model) {
    return EmbeddingStoreContentRetriever.builder()
        .embeddingStore(stockStore(records))
        .embeddingModel(model)
        .maxResults(5)
        .build();
  }

  /** Runs the {@link WarmUp}, once for all of a part's sizes. */
  void warmUp() throws IOException {
    if (!warm) {
      WarmUp.ofTurns(this);
      warm = true;
    }
  }

  /** Returns the vector of a message's beginning, which is all that the stock embedder reads. */
  float[] stockVector(Message message) {
    String part = Vectors.partToEmbed(message.role(), message.text());
    return cachedEmbedder().embed(List.of(part)).get(0).passages().get(0).vector();
  }

  @Override
  public void close() throws IOException {
    if (cache != null) {
      cache.close();
    }
    FileSystemUtils.deleteRecursively(scratch);
  }
}
