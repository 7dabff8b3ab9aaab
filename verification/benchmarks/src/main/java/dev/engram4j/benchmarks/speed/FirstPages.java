package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Slice;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** How the time for a list's first page grows when the list is ten times as long. */
final class FirstPages {
  private static final int PAGE = 50;
  private static final int GROWTH = 10;
  private static final double TARGET = 3;
  private static final int DISTINCT_MESSAGES = 1_000;

  private FirstPages() {}

  static void ofOwners(int owners, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("The first %d of %,d owners", PAGE, owners);
    compare(
        storeOfOwners(owners / GROWTH, fixtures),
        storeOfOwners(owners, fixtures),
        memory -> memory.admin().owners(PAGE),
        fixtures,
        report);
  }

  static void ofConversations(int episodes, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("The first %d conversations of an owner with %,d episodes", PAGE, episodes);
    compare(
        storeOfEpisodes(episodes / GROWTH, fixtures),
        storeOfEpisodes(episodes, fixtures),
        memory -> memory.conversations(Fixtures.OWNER).list(PAGE),
        fixtures,
        report);
  }

  private static void compare(
      String smallStore,
      String largeStore,
      Function<Engram, Slice<?>> firstPage,
      Fixtures fixtures,
      Report report)
      throws InterruptedException {
    try (Engram small = Fixtures.strict(smallStore).keywordOnly().build();
        Engram large = Fixtures.strict(largeStore).keywordOnly().build()) {
      Race race = new Race();
      Samples few = race.enter(any -> Samples.time(() -> requireFull(firstPage.apply(small))));
      Samples many = race.enter(any -> Samples.time(() -> requireFull(firstPage.apply(large))));
      race.run(fixtures.exchanges());
      report.time("with a tenth as many", few);
      report.time("with all", many);
      report.atMost("times as long at p50", many.p50() / few.p50(), TARGET);
    }
  }

  private static void requireFull(Slice<?> page) {
    if (page.items().size() != PAGE) {
      throw new IllegalStateException(
          "A page had " + page.items().size() + " items, not " + PAGE + ". Give a larger --size.");
    }
  }

  private static String storeOfOwners(int owners, Fixtures fixtures) throws IOException {
    List<Message> messages = fixtures.text().shortMessages(DISTINCT_MESSAGES);
    return fixtures.keywordOnlyStore(
        "listed-owners-" + owners,
        memory -> {
          for (int i = 0; i < owners; i++) {
            Message message = messages.get(i % messages.size());
            memory.record(
                MemoryScope.user("user-" + i).conversation("first"),
                EpisodeDraft.of(message.role(), message.text()).withoutFacts());
          }
        });
  }

  private static String storeOfEpisodes(int episodes, Fixtures fixtures) throws IOException {
    List<Message> messages = fixtures.text().shortMessages(episodes);
    return fixtures.keywordOnlyStore(
        "listed-episodes-" + episodes,
        memory -> Fixtures.fill(memory, Fixtures.OWNER, messages, Fixtures.CONVERSATION_MESSAGES));
  }
}
