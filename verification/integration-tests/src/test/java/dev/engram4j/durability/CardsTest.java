package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.SettableClock;
import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An index that is built from a checkpoint's cards finds just what one built from texts does. */
class CardsTest {
  private final SettableClock clock = new SettableClock("2027-01-01T00:00:00Z");
  private final Store store = Stores.inMemory();
  private final List<Engram> opened = new ArrayList<>();
  private final Set<Object> fetched = ConcurrentHashMap.newKeySet();
  private Consumer<EngramBuilder> embedder = builder -> builder.embedder(CachedMiniLm.INSTANCE);

  @AfterEach
  void close() {
    opened.forEach(Engram::close);
  }

  @ParameterizedTest
  @CsvSource({"dev, true", "support, true", "dev, false"})
  void eachFirstRecallHasThePromptOfAWholeIndex(String life, boolean hasVectors)
      throws IOException {
    embedder = hasVectors ? embedder : EngramBuilder::keywordOnly;
    List<JsonNode> lines = live(life);
    Engram whole = open(false);

    for (Query query : queries(lines)) {
      try (Engram cold = open(true)) {
        assertThat(promptOf(cold, query)).as(query.text()).isEqualTo(promptOf(whole, query));
      }
    }
  }

  /** Its mean vector is now an estimate, so a memory at the very floor may come or not. */
  @Test
  void oneThatHasLostManyOfItsDormantMemoriesStillHasTheSameBestHits() throws IOException {
    List<JsonNode> lines = live("dev");
    Engram whole = open(false);
    Engram carded = open(true);
    List.of(whole, carded).forEach(memory -> memory.recall(ANN, Query.of("").uncounted()));

    List<String> conversations =
        lines.stream().map(line -> line.path("conversation").asText()).distinct().toList();
    for (int i = 0; i < conversations.size(); i += 2) {
      carded.eraseConversation(ANN.conversation(conversations.get(i)));
    }

    for (Query query : queries(lines)) {
      assertThat(carded.recall(ANN, query.limit(1)).episodes())
          .as(query.text())
          .isEqualTo(whole.recall(ANN, query.limit(1)).episodes());
    }
  }

  @Test
  void aFirstRecallFetchesOnlySomeVectorsAndTheBackgroundTheRest() {
    embedder = builder -> {};
    Engram writer = open(true);
    for (int i = 0; i < 200; i++) {
      writer.record(
          ANN.conversation("c" + i),
          List.of(
              EpisodeDraft.assistant("Part " + i),
              EpisodeDraft.assistant("Next " + i),
              EpisodeDraft.assistant("Last " + i)));
    }
    writer.flush();
    Engram cold = open(true);
    fetched.clear();

    assertThat(promptOf(cold, Query.of("Part 77").uncounted())).contains("Part 77");
    assertThat(vectorsFetched()).isBetween(1L, 350L);
    cold.flush();
    assertThat(vectorsFetched()).isEqualTo(600);
  }

  @Test
  void cardsOfAnotherKindAreNotUsedAndAreMadeAgain() throws IOException {
    embedder = EngramBuilder::keywordOnly;
    List<JsonNode> lines = live("support");
    embedder = builder -> builder.embedder(CachedMiniLm.INSTANCE);
    Engram first = open(true);
    fetched.clear();

    first.recall(ANN, "Where do I live?");
    assertThat(fetched).noneMatch(CardsTest::isCards);
    first.flush();

    Query query = queries(lines).get(0);
    assertThat(promptOf(open(true), query)).isEqualTo(promptOf(open(false), query));
    assertThat(fetched).anyMatch(CardsTest::isCards);
  }

  @Test
  void anInstanceWithoutAnEmbedderLeavesTheCardsOfOneThatHas() throws IOException {
    live("support");
    List<String> before =
        store.blobKeys(Names.journal(ANN)).stream().filter(CardsTest::isCards).toList();
    embedder = EngramBuilder::keywordOnly;
    Engram command = open(true);

    command.recall(ANN, Query.of("Where do I live?").uncounted());
    command.flush();

    assertThat(store.blobKeys(Names.journal(ANN))).containsAll(before);
  }

  private long vectorsFetched() {
    return fetched.stream().filter(key -> Names.isVectorBlob((String) key)).count();
  }

  private static boolean isCards(Object key) {
    return key.toString().startsWith(Names.SEGMENT_BLOBS) && key.toString().endsWith(".c");
  }

  private static String promptOf(Engram memory, Query query) {
    return memory.recall(ANN.conversation("today"), query).asPrompt();
  }

  private static List<Query> queries(List<JsonNode> lines) {
    List<Query> queries = new ArrayList<>();
    for (int i = 0; i < lines.size(); i += 4) {
      queries.add(Query.of(lines.get(i).path("text").asText()).uncounted());
    }
    queries.add(Query.of("What do you know about me?").uncounted());
    return queries;
  }

  /** Records one of the benchmarks' lives, in segments that end within conversations. */
  private List<JsonNode> live(String life) throws IOException {
    List<JsonNode> lines;
    try (MappingIterator<JsonNode> read =
        new ObjectMapper()
            .readerFor(JsonNode.class)
            .readValues(new File("../benchmarks/lives/" + life + ".jsonl"))) {
      lines = read.readAll();
    }
    Engram writer = open(true);
    for (JsonNode line : lines) {
      Role role = line.path("role").asText().equals("user") ? Role.USER : Role.ASSISTANT;
      writer.record(
          ANN.conversation(line.path("conversation").asText()),
          EpisodeDraft.of(role, line.path("text").asText())
              .id(line.path("id").asText())
              .time(Instant.parse(line.path("time").asText())));
    }
    writer.flush();
    assertThat(store.blobKeys(Names.journal(ANN)))
        .filteredOn(CardsTest::isCards)
        .hasSizeGreaterThan(2);
    return lines;
  }

  private Engram open(boolean getsCards) {
    Store seen =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              Object result = call.get();
              if (method.equals("getBlobs")) {
                fetched.addAll((Collection<?>) arguments[1]);
                ((Map<?, ?>) result).keySet().removeIf(key -> !getsCards && isCards(key));
              }
              return result;
            });
    opened.add(
        Fixtures.engine(
            seen,
            embedder.andThen(
                builder -> {
                  Engines.checkpointAfter(builder, 5, 15);
                  builder.clock(clock).executor(work -> {});
                })));
    return opened.get(opened.size() - 1);
  }
}
