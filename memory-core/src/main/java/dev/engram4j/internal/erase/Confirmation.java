package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.joining;

import dev.engram4j.Role;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import dev.engram4j.internal.text.RequestWording.Target;
import dev.engram4j.internal.text.Sentence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;

/**
 * A request that the assistant has just asked about, so that a yes carries it out.
 *
 * @param turn the turn that asked, whose first episode is the user's message
 * @param wordings what is meant, by the first of these that matches anything
 * @param takesYes false after a mere offer, to which an "OK" may be no more than a nod
 */
record Confirmation(
    List<Episode> turn, String question, List<RequestWording> wordings, boolean takesYes) {
  private static final int EPISODES_READ = 50;

  /** A message with more telling words than this says what it points back to. */
  private static final int POINTER_TERMS = 2;

  /** Returns the conversation's last turn, if its answer ends by asking whether to forget. */
  static Optional<Confirmation> awaited(OwnerState state, Asker asker) {
    // The last message may be withheld, as a yes is, and then nothing is awaited.
    List<Episode> turn =
        SortedMaps.values(state.said().conversation(asker.scope()).descendingMap())
            .limit(EPISODES_READ)
            .filter(one -> one.role() == Role.USER && asker.reaches(one, state))
            .findFirst()
            .filter(last -> state.holds(last.serial()))
            .map(
                last ->
                    state.episodes().turn(last.scope(), last.turnId()).stream()
                        .dropWhile(one -> !one.equals(last))
                        .toList())
            .orElse(List.of());
    if (turn.size() < 2 || turn.get(turn.size() - 1).role() != Role.ASSISTANT) {
      return Optional.empty();
    }
    String answer = turn.get(turn.size() - 1).text();
    if (!answer.contains("?") && !Cue.INVITES_YES.isIn(answer)) {
      return Optional.empty();
    }
    String question =
        ParsedMessage.of(answer).sentences().stream()
            .filter(sentence -> sentence.asks() || Cue.INVITES_YES.isIn(sentence.text()))
            .map(Sentence::text)
            .reduce("", (earlier, later) -> later);
    Optional<RequestWording> asked = RequestWording.in(turn.get(0).text());
    Matcher offer = Cue.OFFERS_TO_FORGET.matcher(question);
    Optional<RequestWording> offered =
        Optional.of(offer)
            .filter(Matcher::find)
            .map(
                found ->
                    RequestWording.about(
                            RequestWording.objectIn(found.group("what")),
                            Force.POSSIBLE,
                            turn.get(0).text())
                        .excepting(RequestWording.exceptedIn(question)));
    String about = Cue.ASKS_IF_SURE.isIn(question) ? answer : question;
    boolean isAboutIt =
        asked
            .filter(
                one ->
                    Cue.SPEAKS_OF_FORGETTING.isIn(about)
                        || ((one.isPlain() || Cue.WISHES_GONE.isIn(turn.get(0).text()))
                            && Cue.REMOVE.isIn(question)
                            && !Cue.OF_THE_TASK.isIn(question)))
            .isPresent();
    // The yes is to the question, so what that names comes first. Its "that" and its "all" stand
    // for what the user meant.
    List<RequestWording> wordings = new ArrayList<>();
    asked.ifPresent(one -> wordings.add(one.excepting(RequestWording.exceptedIn(question))));
    if (offered.isPresent() && asked.isEmpty()) {
      wordings.addAll(unasked(offered.get(), turn.get(0).text()));
    } else if (offered.isPresent() && offered.get().target() != Target.PREVIOUS_MESSAGE) {
      boolean isVague =
          offered.get().target() == Target.EVERYTHING
              || asked.filter(one -> one.target() == Target.THIS_MESSAGE).isPresent();
      if (!isVague) {
        wordings.replaceAll(RequestWording::faintly);
      }
      wordings.add(isVague ? wordings.size() : 0, offered.get().inPlaceOf(asked.orElseThrow()));
    }
    boolean takesYes =
        !Cue.CAN_FORGET.isIn(question)
            || question.contains("?")
            || (asked.isPresent()
                && wordings.stream().noneMatch(one -> one.target().isWholesale()));
    return (offered.isPresent() || isAboutIt) && !Cue.SET_ASIDE.isIn(question)
        ? Optional.of(new Confirmation(turn, question, wordings, takesYes))
        : Optional.empty();
  }

  /** The assistant's own "that" is the message which it answers, unless this points back. */
  private static List<RequestWording> unasked(RequestWording offered, String message) {
    if (offered.target() != Target.PREVIOUS_MESSAGE) {
      return List.of(offered);
    }
    RequestWording itself = RequestWording.ofItself(message);
    Target earlier =
        Topics.termsOf(message).size() > POINTER_TERMS ? Target.TOPIC : Target.PREVIOUS_MESSAGE;
    return Cue.POINTS_BACK.isIn(message)
        ? List.of(
            new RequestWording(
                earlier, offered.force(), message, offered.excepted(), offered.clauses()),
            itself)
        : List.of(itself);
  }

  /** Returns whether the asking turn's own message tells what a wording is about. */
  boolean tellsOf(RequestWording wording) {
    String message = turn.get(0).text();
    return RequestTurn.tellsOfTopic(message, wording)
        || (RequestWording.in(message).isEmpty()
            && wording.target() == Target.TOPIC
            && Cue.FIRST_PERSON.isIn(message));
  }

  /** Adds to a selection the words of the asking turn that name what goes. */
  void addTurn(Asker asker, RequestWording wording, Selection selection) {
    new RequestTurn(asker, turn.get(0).text(), wording, selection.erasing(any -> true))
        .select(turn, selection);
    selection.mask(turn.get(turn.size() - 1), text -> Mentions.cut(text, question));
    // That turn has facts and notes of its own.
    selection.hasCopies = false;
  }

  /**
   * Returns whether the user knew, when they said yes, that the allergies of a selection would go.
   */
  boolean mayTakeAllergy(RequestWording wording, Selection selection) {
    String said = turn.stream().map(Episode::text).collect(joining("\n"));
    return wording.target().isWholesale()
        || (wording.target() == Target.PREVIOUS_MESSAGE && wording.topic().isEmpty())
        || selection.all(Episode.class).stream()
            .anyMatch(one -> Topics.namesAllergyIn(one.text(), said))
        || Cue.ALLERGY.isIn(said);
  }
}
