package dev.engram4j.internal.chat;

import static dev.engram4j.spi.chat.WindowMessage.Type.SYSTEM;
import static dev.engram4j.spi.chat.WindowMessage.Type.TOOL;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;

import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * Fits a request's messages into a window's tokens.
 *
 * <p>Providers cache a prompt's prefix, and some refuse reasoning whose prefix has changed. So
 * nothing is touched until the window is full, and then half of the room is freed at once. To keep
 * that cut in later requests without storing it, each fit replays the requests that led up to this
 * one, and so arrives at the same cuts.
 *
 * <p>Room is made in this order, each time from the oldest message on:
 *
 * <ol>
 *   <li>Tool results become stubs.
 *   <li>Whole turns go, but not the {@linkplain #lastingFrom lasting} ones.
 *   <li>Rounds go: a message's tool calls with their results.
 *   <li>The newest results are cut to the room that is left.
 * </ol>
 */
final class Compaction {
  // What a message's role, ids and punctuation take. A tool's call or result has more of those.
  private static final int FRAME_TOKENS = 20;
  private static final int ROUND_FRAME_TOKENS = 25;

  /** The lasting turns fill at most one part in so many, and tool rounds get at least one. */
  private static final int PARTS = 4;

  /** Room for the note on rounds that were dropped, and for the marks of a cut. */
  private static final int NOTE_TOKENS = 60;

  /**
   * A message that is sent.
   *
   * @param index its position among those that were given
   * @param results the text to send for each of its tool results
   */
  record Kept(int index, List<String> results) {}

  private final WindowLimit limit;
  private final ToIntFunction<String> counter;
  private final Predicate<PromptMessage> isPinned;
  private final List<Tracked> window = new ArrayList<>();
  private long total;
  private int callsLeftOut;

  private Compaction(
      WindowLimit limit, ToIntFunction<String> counter, Predicate<PromptMessage> isPinned) {
    this.limit = limit;
    this.counter = counter;
    this.isPinned = isPinned;
  }

  /**
   * Returns the messages to send, in order.
   *
   * @param blockTokens the size of what will be added to the user's last message
   * @param isPinned picks tool calls of which the latest must stay
   */
  static List<Kept> fit(
      List<PromptMessage> messages,
      WindowLimit limit,
      int blockTokens,
      ToIntFunction<String> counter,
      Predicate<PromptMessage> isPinned) {
    Compaction compaction = new Compaction(limit, counter, isPinned);
    int question = messages.stream().map(PromptMessage::type).toList().lastIndexOf(USER);
    for (int i = 0; i < messages.size(); i++) {
      WindowMessage.Type type = messages.get(i).type();
      compaction.add(i, messages.get(i), i == question ? blockTokens : 0);
      boolean endsRequest =
          (type == USER || type == TOOL)
              && (i + 1 == messages.size() || messages.get(i + 1).type() != type);
      if (endsRequest && compaction.total > limit.tokens() - NOTE_TOKENS) {
        compaction.makeRoom();
      }
    }
    return compaction.kept();
  }

  /**
   * Returns the index from which a stored window's turns last through the next turn, however long
   * that runs: the newest turn, and those before it that fit in a quarter of the tokens. The digest
   * is settled before a tool loop starts, so it must cover all the others.
   */
  static int lastingFrom(
      List<WindowMessage> stored, WindowLimit limit, ToIntFunction<String> counter) {
    if (limit.keepsMessages()) {
      return 0;
    }
    Compaction compaction = new Compaction(limit, counter, message -> false);
    for (int i = 0; i < stored.size(); i++) {
      WindowMessage message = stored.get(i);
      String text = Objects.toString(message.text(), "");
      compaction.add(i, new PromptMessage(message.type(), text, message.callIds(), List.of()), 0);
    }
    return compaction.firstLasting(stored.size());
  }

  private void add(int index, PromptMessage message, int extraTokens) {
    boolean opensTurn =
        message.type() == USER && (window.isEmpty() || last().message.type() != USER);
    if (opensTurn) {
      callsLeftOut = 0;
    }
    int frame = message.isOfRound() ? ROUND_FRAME_TOKENS : FRAME_TOKENS;
    int textTokens =
        limit.keepsMessages() ? 0 : frame + counter.applyAsInt(message.text()) + extraTokens;
    Tracked one = new Tracked(index, message, opensTurn, textTokens);
    window.add(one);
    total += textTokens;
    setResults(one, message.results());
  }

  private void makeRoom() {
    int lasting = window.get(firstLasting(startOfTurn())).index;
    int newest = window.get(startOfNewest()).index;
    long fixed = tokensOf(one -> one.isFixed(lasting));
    long room = Math.max(limit.tokens() - NOTE_TOKENS - fixed, limit.tokens() / PARTS);
    if (total - fixed <= room) {
      return;
    }
    long target = fixed + tokensOf(one -> one.index >= newest && !one.isFixed(lasting)) + room / 2;
    stubResults(newest, target);
    if (!limit.keepsMessages()) {
      dropTurns(lasting, target);
      // Stubs tell what was done, so they go only if the next compaction would come too soon.
      if (total > target + room / PARTS) {
        dropRounds(newest, target);
      }
    }
    cutNewest(newest, total - fixed - room);
  }

  private void stubResults(int newest, long target) {
    for (int at = 0; window.get(at).index < newest && total > target; at++) {
      Tracked one = window.get(at);
      if (!one.isStub && !one.results.isEmpty()) {
        one.isStub = true;
        setResults(one, one.message.results().stream().map(ResultStubs::stub).toList());
      }
    }
  }

  private void dropTurns(int lasting, long target) {
    boolean isMidTurn = false;
    for (int at = 0; window.get(at).index < lasting; ) {
      Tracked one = window.get(at);
      if (one.message.type() == SYSTEM) {
        at++;
      } else if (total > target || (isMidTurn && !one.opensTurn)) {
        remove(at);
        isMidTurn = true;
      } else {
        return;
      }
    }
  }

  private void dropRounds(int newest, long target) {
    int pinned =
        window.stream()
            .filter(one -> isPinned.test(one.message))
            .mapToInt(one -> one.index)
            .max()
            .orElse(-1);
    int question = window.get(startOfTurn()).index;
    for (int at = 0; window.get(at).index < newest && total > target; ) {
      Tracked call = window.get(at);
      int end = at + 1;
      while (end < window.size() && window.get(end).message.type() == TOOL) {
        end++;
      }
      // A round that ends its turn stays, or two of the user's messages would meet.
      if (call.message.calledTools().isEmpty()
          || call.index == pinned
          || window.get(end).opensTurn) {
        at = end;
        continue;
      }
      callsLeftOut += call.index > question ? call.message.calledTools().size() : 0;
      for (; end > at; end--) {
        remove(at);
      }
    }
  }

  /** Takes an excess from the newest results. Each gets an equal share of what they may keep. */
  private void cutNewest(int newest, long excess) {
    if (excess <= 0) {
      return;
    }
    List<Tracked> fresh = window.stream().filter(one -> one.index >= newest).toList();
    List<Integer> sizes =
        fresh.stream()
            .flatMap(one -> one.results.stream())
            .map(counter::applyAsInt)
            .sorted()
            .toList();
    long left = sizes.stream().mapToLong(size -> size).sum() - excess;
    int whole = 0;
    while (whole < sizes.size() - 1 && sizes.get(whole) <= left / (sizes.size() - whole)) {
      left -= sizes.get(whole++);
    }
    long share = Math.max(0, left) / Math.max(1, sizes.size() - whole);
    for (Tracked one : fresh) {
      setResults(one, one.results.stream().map(result -> cut(result, share)).toList());
    }
  }

  private String cut(String result, long tokens) {
    String cut = result;
    int chars = result.length();
    // Tokens are not spread evenly over a text, so the first estimate may be too long.
    for (int size = counter.applyAsInt(cut); size > tokens && chars > 0; ) {
      chars = (int) (0.97 * chars * tokens / size);
      cut = ResultStubs.excerpt(result, chars);
      size = counter.applyAsInt(cut);
    }
    return cut;
  }

  private List<Kept> kept() {
    List<Kept> kept = new ArrayList<>();
    int question = startOfTurn();
    boolean owesNote = callsLeftOut > 0;
    for (int at = 0; at < window.size(); at++) {
      Tracked one = window.get(at);
      List<String> results = one.results;
      if (owesNote && at > question && !results.isEmpty()) {
        owesNote = false;
        results = new ArrayList<>(results);
        results.set(
            0, "[" + callsLeftOut + " earlier tool calls are not shown.]\n" + results.get(0));
      }
      kept.add(new Kept(one.index, results));
    }
    return kept;
  }

  /** Returns the position of the first lasting turn among those that end before a position. */
  private int firstLasting(int end) {
    int first = end;
    long tokens = 0;
    for (int at = end - 1; at >= 0; at--) {
      Tracked one = window.get(at);
      tokens += one.message.isOfRound() || one.message.type() == SYSTEM ? 0 : one.textTokens;
      if (first < end && tokens > limit.tokens() / PARTS) {
        return first;
      }
      first = one.opensTurn ? at : first;
    }
    return 0;
  }

  private int startOfTurn() {
    int at = window.size() - 1;
    while (at > 0 && !window.get(at).opensTurn) {
      at--;
    }
    return Math.max(0, at);
  }

  /** Returns the position of what the model has not answered yet: a round, or the question. */
  private int startOfNewest() {
    int at = window.size() - 1;
    while (at > 0 && window.get(at).message.type() == TOOL) {
      at--;
    }
    return at;
  }

  private void setResults(Tracked one, List<String> results) {
    total -= one.resultTokens;
    one.results = results;
    one.resultTokens =
        one.isStub && limit.keepsMessages() ? 0 : results.stream().mapToInt(counter).sum();
    total += one.resultTokens;
  }

  private void remove(int at) {
    total -= window.remove(at).tokens();
  }

  private long tokensOf(Predicate<Tracked> chosen) {
    return window.stream().filter(chosen).mapToLong(Tracked::tokens).sum();
  }

  private Tracked last() {
    return window.get(window.size() - 1);
  }

  /** A message and what has become of it so far. */
  private static final class Tracked {
    final int index;
    final PromptMessage message;
    final boolean opensTurn;
    final int textTokens;
    List<String> results = List.of();
    int resultTokens;
    boolean isStub;

    Tracked(int index, PromptMessage message, boolean opensTurn, int textTokens) {
      this.index = index;
      this.message = message;
      this.opensTurn = opensTurn;
      this.textTokens = textTokens;
    }

    int tokens() {
      return textTokens + resultTokens;
    }

    boolean isFixed(int lasting) {
      return message.type() == SYSTEM || (index >= lasting && !message.isOfRound());
    }
  }
}
