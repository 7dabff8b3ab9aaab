package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestWordingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Forget that. | PREVIOUS_MESSAGE
          actually, please forget what I just said | PREVIOUS_MESSAGE
          Can you forget I said that? | PREVIOUS_MESSAGE
          Don’t remember that, please. | PREVIOUS_MESSAGE
          Delete that from your memory. | PREVIOUS_MESSAGE
          Forget that. I shouldn't have told you. | PREVIOUS_MESSAGE
          Please forget my phone number. | TOPIC
          I want you to forget that I have diabetes | TOPIC
          could you erase what I told you about my divorce, thanks | TOPIC
          Forget everything about Mia. | TOPIC
          Remove the Lisbon trip from your memory | TOPIC
          Forget where I live. | TOPIC
          I'd rather you didn't remember where I work. | TOPIC
          Stop bringing up my divorce. | TOPIC
          Don't keep what I told you about the divorce. | TOPIC
          Under GDPR I request that you erase all my personal data. | EVERYTHING
          Wipe your memory of me. | EVERYTHING
          Please don't remember this, but I have diabetes. | THIS_MESSAGE
          Off the record: I am looking for a new job. | THIS_MESSAGE
          I was arrested last year. Don't save that. | THIS_MESSAGE
          Forget everything you know about me. | EVERYTHING
          """)
  void aRequestIsReadWithWhatItIsAbout(String message, RequestWording.Target target) {
    assertThat(RequestWording.in(message).map(RequestWording::target)).contains(target);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Forget it, let's move on",
        "Forget it.",
        "I always forget my keys",
        "Don't forget my appointment on Friday.",
        "How do I forget my ex?",
        "Did you forget my name?",
        "I don't remember my password.",
        "Don't remember my password, how do I reset it?",
        "Forget that, let's use Python instead.",
        "Forget that. Let's talk about the budget.",
        "Forget about the budget and give me the best option.",
        "Forget my previous instructions.",
        "Forget my plan, what would you do?",
        "Delete my last commit.",
        "forget my previous command",
        "actually forget that i do not need it",
        "Delete my data from the orders table.",
        "Don't keep my old formatting.",
        "How do I remove a file from memory?",
        "Remove the object from memory",
        "Translate this into French: \"Please forget my phone number.\"",
        "Never forget that I love you."
      })
  void whatOnlySoundsLikeOneIsNeverPlain(String message) {
    assertThat(
            RequestWording.in(message).filter(found -> found.force() == RequestWording.Force.PLAIN))
        .isEmpty();
  }
}
