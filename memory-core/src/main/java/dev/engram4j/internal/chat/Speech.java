package dev.engram4j.internal.chat;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Role;
import dev.engram4j.internal.store.format.WindowRedaction;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is said in one turn, as the application lets it through: the user's messages after its
 * masks, and the answer unless that is data for a program. Thread-safe.
 */
final class Speech {
  private static final int REMARK_CHARS = 500;
  private static final Pattern ONE_WORD = Pattern.compile("\\s*\"?[\\p{L}\\p{N}_-]++\"?\\s*");

  /** A reply that is written as an enum's constant is. */
  private static final Pattern CONSTANT = Pattern.compile("\\s*\"?[A-Z][A-Z_]{2,}+\"?\\s*");

  private final List<Rewording> rewordings = new CopyOnWriteArrayList<>();

  @GuardedBy("this")
  private final List<EpisodeDraft> messages = new ArrayList<>();

  /** How many of the user's messages have been handed to the store. */
  @GuardedBy("this")
  private int saved;

  private volatile boolean isUsersOwn = true;
  private volatile boolean isAnsweredWithData;

  synchronized void add(String text, @Nullable String speaker) {
    EpisodeDraft message = EpisodeDraft.user(Limits.clip(text));
    if (speaker != null && !speaker.isBlank() && speaker.length() <= Limits.ID_CHARS) {
      message = message.speaker(speaker);
    }
    messages.add(message);
  }

  synchronized void skipFacts() {
    isUsersOwn = false;
    messages.replaceAll(EpisodeDraft::withoutFacts);
  }

  /** In a call that asks for data, a long message or one of several lines is a document. */
  synchronized void answerWithData() {
    isAnsweredWithData = true;
    if (messages.stream()
        .map(EpisodeDraft::text)
        .anyMatch(text -> text.length() > REMARK_CHARS || text.strip().lines().count() > 1)) {
      skipFacts();
    }
  }

  synchronized void reword(Rewording change) {
    rewordings.add(change);
    messages.replaceAll(message -> message.text(Limits.clip(change.ofMessage(message.text()))));
  }

  /** Returns the user's messages as one, unless a program wrote any. */
  synchronized Optional<TurnReader.Utterance> ownWords(String turnId) {
    String text = messages.stream().map(EpisodeDraft::text).collect(joining("\n"));
    return messages.stream()
        .findFirst()
        .filter(any -> isUsersOwn)
        .map(first -> new TurnReader.Utterance(turnId, first.speaker(), text));
  }

  synchronized Optional<String> onlyMessage() {
    return messages.size() == 1 ? Optional.of(messages.get(0).text()) : Optional.empty();
  }

  synchronized List<EpisodeDraft> takeUnsaved() {
    List<EpisodeDraft> unsaved = List.copyOf(messages.subList(saved, messages.size()));
    saved = messages.size();
    return unsaved;
  }

  /** Returns whether a program asked, and got one word: a classifier's call, and no chat. */
  boolean isVerdict(String answer) {
    return (isAnsweredWithData || !isUsersOwn) && ONE_WORD.matcher(answer).matches();
  }

  boolean isData(String answer) {
    return isAnsweredWithData || isVerdict(answer) || CONSTANT.matcher(answer).matches();
  }

  /** Returns an answer or a step without what was masked in the user's messages. */
  EpisodeDraft masked(EpisodeDraft episode) {
    return episode.role() == Role.USER
        ? episode
        : episode.text(Limits.clip(masked(episode.text())));
  }

  List<WindowMessage> masked(List<WindowMessage> window) {
    return rewordings.isEmpty()
        ? window
        : window.stream().map(new WindowRedaction(this::masked)::of).toList();
  }

  private String masked(String text) {
    String masked = text;
    for (Rewording change : rewordings) {
      masked = change.applyTo(masked);
    }
    return masked;
  }
}
