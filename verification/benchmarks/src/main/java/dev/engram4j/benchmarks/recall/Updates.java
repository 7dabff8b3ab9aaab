package dev.engram4j.benchmarks.recall;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Engram;
import dev.engram4j.Hit;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Whether the default block holds the latest of several statements about one thing. Each case is
 * merged by time into a history of its own, and asked about a day after the last message.
 */
final class Updates {
  private Updates() {}

  static Table measure(Supplier<Engram> open) {
    List<JsonNode> cases = JsonLines.read(JsonLines.dataFolder().resolve("facts/updates.jsonl"));
    List<History> histories = History.ofSet("longmemeval");
    Table table = new Table("The latest statement, in " + cases.size() + " cases");
    for (int i = 0; i < cases.size(); i++) {
      System.err.println("updates: " + (i + 1) + " of " + cases.size());
      List<Message> said = statements(cases.get(i));
      History history = with(histories.get(i % histories.size()), said);
      Message latest = said.get(said.size() - 1);
      Instant last = history.messages().get(history.messages().size() - 1).time();
      try (Engram memory = open.get()) {
        history.recordIn(memory);
        Query query =
            Query.of(cases.get(i).path("question").asText()).at(last.plus(Duration.ofDays(1)));
        Recollection found = memory.recall(history.scope(), query);
        Optional<Hit> hit =
            found.hits().stream()
                .filter(h -> h.memory().id().equals(latest.id()) && !h.isOutdated())
                .filter(h -> found.asPrompt().contains(day(latest).toString()))
                .findAny();
        boolean whole = hit.filter(h -> h.passage().equals(latest.text())).isPresent();
        table.add("Is in the block, dated", "Share", hit.isPresent() ? 1 : 0);
        table.add("Is in the block, dated and uncut", "Share", whole ? 1 : 0);
      }
    }
    return table;
  }

  /** Returns the statements oldest first, those of one moment in one conversation. */
  private static List<Message> statements(JsonNode update) {
    List<Message> said = new ArrayList<>();
    for (JsonNode line : update.path("said")) {
      Message m = Message.of(line);
      said.add(
          new Message(
              "said" + said.size(), "said " + m.time(), m.role(), m.name(), m.time(), m.text()));
    }
    said.sort(Comparator.comparing(Message::time));
    return said;
  }

  private static History with(History history, List<Message> more) {
    List<Message> all = new ArrayList<>(history.messages());
    all.addAll(more);
    all.sort(Comparator.comparing(Message::time));
    return new History(history.user(), all, List.of());
  }

  private static LocalDate day(Message message) {
    return LocalDate.ofInstant(message.time(), ZoneOffset.UTC);
  }
}
