package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.Hit;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** What a question costs, and what it finds, with a long text pasted before or after it. */
final class Pastes {
  private static final int EPISODES = 1_000;

  private static final int TURNS = 100;

  private Pastes() {}

  static void run(int chars, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("A message of %,d characters, to an owner with %,d episodes", chars, EPISODES);
    try (Engram memory = Fixtures.strict(fixtures.storeOfOneOwner(EPISODES)).build()) {
      ScriptedChat chat = ScriptedChat.with(memory);
      AtomicInteger count = new AtomicInteger();
      Race race = new Race();
      Samples brief = race.enter(exchange -> turn(chat, exchange.question()));
      Samples pasted =
          race.enter(
              exchange -> {
                String text =
                    paste(
                        count.incrementAndGet(),
                        chars - exchange.question().length() - 2,
                        fixtures);
                return turn(chat, text + "\n\n" + exchange.question());
              });
      race.run(fixtures.text().exchanges(TURNS));

      report.time("a short question, before the model call", brief);
      report.time("the same after the pasted text", pasted);
      report.atMost("short questions at p50", pasted.p50() / brief.p50(), 10);
      report.figure(
          "share that keep their best hit, at the start",
          kept(memory, chars, fixtures, (question, text) -> question + "\n\n" + text));
      report.figure(
          "share that keep their best hit, at the end",
          kept(memory, chars, fixtures, (question, text) -> text + "\n\n" + question));
    }
  }

  private static long turn(ScriptedChat chat, String message) {
    return chat.untilModel(Fixtures.OWNER.conversation("today"), message).beforeModel();
  }

  /** Of the questions that find an episode alone, returns the share that still find the best. */
  private static double kept(
      Engram memory, int chars, Fixtures fixtures, BinaryOperator<String> joined) {
    int asked = 0;
    int kept = 0;
    for (Exchange exchange : fixtures.text().exchanges(2 * TURNS)) {
      String question = exchange.question();
      Recollection alone = memory.recall(Fixtures.OWNER, Query.of(question).uncounted());
      if (!alone.episodes().isEmpty()) {
        String text = paste(asked++, chars - question.length() - 2, fixtures);
        Recollection found =
            memory.recall(Fixtures.OWNER, Query.of(joined.apply(question, text)).uncounted());
        String best = alone.episodes().get(0).id();
        boolean hasBest =
            Stream.concat(found.hits().stream(), found.statements().stream())
                .map(Hit::memory)
                .anyMatch(item -> item.id().equals(best));
        kept += hasBest ? 1 : 0;
      }
    }
    return kept / (double) asked;
  }

  /** Returns chat text that the store does not hold, which starts elsewhere for each number. */
  private static String paste(int number, int chars, Fixtures fixtures) {
    StringBuilder text = new StringBuilder();
    for (int from = EPISODES + 7 * number; text.length() < chars; from++) {
      List<Message> next = fixtures.text().messages(from, 1);
      text.append(next.get(0).text()).append('\n');
    }
    return text.substring(0, Math.max(0, chars));
  }
}
