package dev.engram4j.internal.tasks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.spi.LanguageModel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** How often, and for how many tokens a day, this instance may have history read. Thread-safe. */
final class Allowance {
  private static final Duration DAY = Duration.ofDays(1);
  private static final int BYTES_A_TOKEN = 4;

  private final Duration interval;
  private final long tokensPerDay;
  private final Clock clock;

  /** When each waiting owner may call. They take turns, and each is woken once for a call. */
  @GuardedBy("this")
  private final Map<MemoryScope, Instant> turns = new HashMap<>();

  @GuardedBy("this")
  private Instant nextTurn = Instant.MIN;

  @GuardedBy("this")
  private Instant dayEnds = Instant.MIN;

  @GuardedBy("this")
  private long spent;

  Allowance(Settings.HistoryRule rule, Clock clock) {
    this.interval = Duration.ofMinutes(1).dividedBy(rule.callsPerMinute());
    this.tokensPerDay = rule.tokensPerDay();
    this.clock = clock;
  }

  /** Returns how long an owner must wait to call, and takes its turn if that is zero. */
  synchronized Duration untilTurnOf(MemoryScope owner) {
    Instant now = clock.instant();
    turns.values().removeIf(turn -> turn.plus(DAY).isBefore(now));
    Instant turn = turns.get(owner);
    if (turn == null) {
      turn = nextTurn.isAfter(now) ? nextTurn : now;
      nextTurn = turn.plus(interval);
    }
    if (turn.isAfter(now)) {
      turns.put(owner, turn);
      return Duration.between(now, turn);
    }
    turns.remove(owner);
    return Duration.ZERO;
  }

  /** Returns how long it is until there are tokens again, or zero. */
  synchronized Duration untilRenewed() {
    Instant now = clock.instant();
    if (!now.isBefore(dayEnds)) {
      dayEnds = now.plus(DAY);
      spent = 0;
    }
    return spent < tokensPerDay ? Duration.ZERO : Duration.between(now, dayEnds);
  }

  /** Returns a model whose calls are charged. What it does not report is estimated. */
  LanguageModel charging(LanguageModel model) {
    return (instructions, input) -> {
      // A call that fails may be billed all the same.
      long sent = tokensIn(instructions) + tokensIn(input);
      spend(sent);
      LanguageModel.Reply reply = model.complete(instructions, input);
      spend(reply.inputTokens() > 0 ? reply.inputTokens() - sent : 0);
      spend(reply.outputTokens() > 0 ? reply.outputTokens() : tokensIn(reply.text()));
      return reply;
    };
  }

  private synchronized void spend(long tokens) {
    spent += tokens;
  }

  private static long tokensIn(String text) {
    return text.getBytes(UTF_8).length / BYTES_A_TOKEN;
  }
}
