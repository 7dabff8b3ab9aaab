package dev.engram4j.benchmarks.recall;

import dev.engram4j.Engram;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.benchmarks.recall.Dialogue.Line;
import dev.engram4j.benchmarks.recall.Dialogue.Need;
import java.util.ArrayList;
import java.util.List;

/**
 * Replays dialogues that people wrote, and measures how often the default block carries what a turn
 * needs and how large it is, beside LangChain4j's retriever filling a budget of that size.
 */
public final class DialogueBenchmark {
  private static final int PEER_TOKENS = 600;

  private final Table table = new Table("Dialogues");

  private DialogueBenchmark() {}

  /** Takes {@code --no-peers} or nothing. */
  public static void main(String[] arguments) {
    if (!List.of("--no-peers").containsAll(List.of(arguments))) {
      System.err.println("usage: dialogues [--no-peers]");
      System.exit(2);
    }
    DialogueBenchmark benchmark = new DialogueBenchmark();
    List<Dialogue> dialogues = Dialogue.all();
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      for (Dialogue dialogue : dialogues) {
        System.err.println(dialogue.user());
        try (Engram memory = Engram.builder().inMemory().embedder(embedder).build()) {
          benchmark.measure(dialogue, memory);
        }
      }
    }
    if (arguments.length == 0) {
      try (StockRetriever stock = new StockRetriever()) {
        dialogues.forEach(dialogue -> benchmark.measurePeer(dialogue, stock));
      }
    }
    System.out.println(
        "These are parts of two data sets, so they do not compare with published figures.\n");
    System.out.println(benchmark.table);
  }

  private void measure(Dialogue dialogue, Engram memory) {
    for (Line line : dialogue.lines()) {
      Message message = line.message();
      if (line.needs().isPresent()) {
        memory.flush();
        Query query = Query.of(message.text()).at(message.time()).uncounted();
        tally(
            "Engram4j",
            line.needs().get(),
            memory.recall(dialogue.scopeOf(message), query).asPrompt());
      }
      memory.record(dialogue.scopeOf(message), message.toDraft());
    }
  }

  /** The peer is given only the user's messages, since the assistant's would carry nothing. */
  private void measurePeer(Dialogue dialogue, StockRetriever stock) {
    System.err.println("LangChain4j: " + dialogue.user());
    List<Message> said = new ArrayList<>();
    for (Line line : dialogue.lines()) {
      if (line.needs().isPresent()) {
        History history = new History(dialogue.user(), said, List.of());
        tally(
            "LangChain4j",
            line.needs().get(),
            stock.filling(history, PEER_TOKENS).apply(line.message().text()));
      }
      if (line.message().role() == Role.USER) {
        said.add(line.message());
      }
    }
  }

  private void tally(String who, List<Need> needs, String block) {
    for (Need need : needs) {
      table.add("Carried", who, need.isIn(block) ? 1 : 0);
      table.add("Carried: " + need.category(), who, need.isIn(block) ? 1 : 0);
    }
    table.add(
        "Tokens, %s needed".formatted(needs.isEmpty() ? "nothing" : "something"),
        who,
        RequestBenchmark.tokens(block));
  }
}
