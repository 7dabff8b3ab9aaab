package dev.engram4j.spi.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One chat turn, from the user's message to the stored episodes. An adapter reports what its
 * framework does, and the turn decides what is remembered, so every framework records alike.
 *
 * <p>The usual order is {@link #userSaid}, {@link #begin}, {@link #fit} before each request to the
 * model, and then {@link #complete} or {@link #fail}. A chat stores nothing before that last step,
 * so a turn that is dropped leaves nothing. An agent's run also calls {@link #saveSteps()} when the
 * model asks for a tool and after each {@link #toolRan}, so that a crash loses no more than the
 * call that was under way.
 *
 * <p>Thread-safe, since a stream moves between threads. {@link Chat} says what "by the deadline"
 * means. Only the library implements this interface, and it may add methods.
 */
public interface ChatTurn {
  /** Returns whose turn this is. */
  MemoryScope scope();

  /** Returns whether the turn is of a temporary chat. */
  boolean isTemporary();

  /** Returns whether the turn is an agent's run, whose tool runs become episodes. */
  boolean recordsSteps();

  /** Adds a message of the user. Overlong text is cut and an unusable name dropped, not refused. */
  void userSaid(String text, @Nullable String speaker);

  /**
   * Adds a message that may have come from a template. A chat keeps only the user's words in it. An
   * agent's task is the whole of it, and nobody's speech.
   */
  void userSaid(String message, UserWords words, @Nullable String speaker);

  /**
   * Tells what the application has made of a message on its way to the model. The turn then recalls
   * by the user's words {@linkplain ChatText#asSent as they were sent}, and stores them so. What
   * was masked is also kept out of the answer, in case the application has put it back there.
   *
   * @return false if none of the message is left
   */
  boolean sent(String written, String sent);

  /**
   * Keeps the answer out of long-term memory, because it is data for a program. Only short remarks,
   * and no documents, then yield facts.
   */
  void answersWithData();

  /**
   * Draws no facts from the messages so far, and takes no request to forget, because a program
   * wrote them and not a person.
   */
  void skipFacts();

  /** Has {@link #begin} recall nothing. */
  void skipRecall();

  /** Has {@link #begin} read no window, because the model's history comes from elsewhere. */
  void skipWindow();

  /** Names another owner's window that holds this conversation, for export and erasure to reach. */
  void linkWindow(MemoryScope window);

  /** Lets {@link Windows#withId} find the scope's conversation once the turn is stored. */
  void listById();

  /**
   * Has {@link #begin} check that the history goes on from the conversation's last turn. If it does
   * not, the application has cleared or rewound it, and the conversation starts anew as after
   * {@link Windows#evict}, but with that history.
   */
  void followHistory();

  /**
   * Reads the window alone, by the deadline, for a framework that needs it before the user's words
   * are final. {@link #begin} follows when they are.
   */
  List<WindowMessage> window();

  /**
   * Reads the window of the scope's conversation and recalls, by the deadline. A plain request to
   * forget is carried out first.
   *
   * @param sent the texts of other messages that the model is sent anyway. The block repeats
   *     neither these nor the window.
   * @return the window as it was stored, to {@linkplain WindowRules repair and trim}; empty if
   *     there is none or it could not be read
   */
  List<WindowMessage> begin(Set<String> sent);

  /**
   * Begins with what was recalled for this turn by a part of the framework that cannot end it. That
   * part has put it in the prompt, so {@link #block} stays empty.
   */
  void beginWith(Recollection found);

  /** Returns whether {@link #begin} or {@link #beginWith} was called. */
  boolean hasBegun();

  /** Returns what was recalled, unless recall was skipped, late or failed. */
  Optional<Recollection> recollection();

  /**
   * Returns the text to add to the prompt: what was recalled, and the digest of what has left the
   * window. It is empty if there is nothing to add, and does not change once the turn has begun.
   * Never store it in a window.
   */
  String block();

  /**
   * Returns a request's messages within the window's tokens, with room left for the block. A tool's
   * error that an earlier run has cured gets that cure appended. Send the result, and never store
   * it.
   */
  <T> List<T> fit(List<T> messages, MessageShape<T> shape);

  /** Returns what {@link #fit} appends to a result that {@link #toolRan} has reported. */
  String cureFor(String result);

  /** Returns the whole text of the results that {@link #fit} has shortened. */
  Stream<String> shortenedResults();

  /**
   * Reports one run of a tool. Only an agent's run keeps it.
   *
   * @param result the error's text if it failed
   */
  void toolRan(
      @Nullable String callId,
      String tool,
      @Nullable String arguments,
      @Nullable String result,
      boolean failed);

  /** Marks the latest unsaved run with this id as failed, for a framework that tells so later. */
  void toolFailed(@Nullable String callId);

  /** Returns whether {@link #fail} would store anything. */
  boolean hasSteps();

  /**
   * In an agent's run, stores the task and the steps that are not stored yet, by the deadline. Call
   * it only once the model has asked for a tool: until then a failed call can be repeated as if it
   * had never been made.
   */
  void saveSteps();

  /**
   * Like {@link #save}, before there is an answer: stores the window, the task and the steps so
   * far. It does so in a chat too, and has no deadline.
   *
   * @throws dev.engram4j.EngramException if the store fails
   */
  void saveSteps(List<WindowMessage> earlier, List<WindowMessage> messages);

  /**
   * Stores the turn's episodes and its change to the window as one write, by the deadline.
   *
   * @param answer as the user got it; blank if there was none
   * @param messages what the turn adds to the window, which then loses the turns that no longer fit
   * @return the stored turn, or nothing if it is not stored yet or is lost
   */
  Optional<Turn> complete(String answer, List<WindowMessage> messages);

  /**
   * Like {@link #complete}, for an answer that does not end an agent's run: a stream that was
   * stopped, or a reply that asks the application to run tools.
   */
  Optional<Turn> completePartly(String answer, List<WindowMessage> messages);

  /**
   * Like {@link #complete}, for a framework that saves whole windows: the turn's messages follow
   * the earlier ones, in place of all that the window held. It has no deadline.
   *
   * @throws dev.engram4j.EngramException if the store fails
   */
  Turn save(String answer, List<WindowMessage> earlier, List<WindowMessage> messages);

  /**
   * Ends a turn that broke off. A chat leaves nothing, but an agent's tools have had their effects,
   * so the cause is stored after its steps. A failure to store is added to {@code cause} as
   * suppressed.
   *
   * @param omitMessage whether to store only the cause's type. Pass true if it may be a
   *     guardrail's, so that a rejected reply cannot return as a memory.
   */
  Optional<Turn> fail(Throwable cause, boolean omitMessage);
}
