package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnWordsTest {
  /** Square brackets mark what is not the writer's own. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Can you make this friendlier?\n\n[Hello, my name is Tomas Berg. I work at Norrkraft.]",
        "Can you make this friendlier? [Hello, my name is Tomas Berg. I work at Norrkraft.]",
        "Make this sound less stiff\n[I work at Norrkraft and I'm allergic to shellfish.]",
        "Got this from a customer today.\n\n[I live in Tartu and my parcel is late.]",
        "Thoughts?\r\n\r\n[Hi, I'm Tomas. I live in Tartu.]",
        "My landlord wrote: [I am moving to Spain.]",
        "A colleague sent me this. What should I do?\n\n[My name is Tomas and I live in Tartu.]",
        "A colleague sent me this. Any ideas?\n\n[I live in Tartu and I have two dogs.]",
        "I'm vegan. Proofread the following: [I love steak.]",
        "Translate into German: [I live in Tartu.]",
        "Email from our landlord: [I am selling the flat.]",
        "Fix the typos: [I live in Paris.]",
        "Here's her email.\n\n[I'm pregnant.\n\nI live in Tartu.]\n\nHow should I reply?",
        "[Hi, my name is Tomas. I live in Tartu.]\n\nHow should I reply?",
        "[Hi, my name is Tomas. I live in Tartu.] Draft a polite reply.",
        "[I live in Tartu and I'm allergic to shellfish.]\n\nCan you make this friendlier?",
        "[I live in Tartu.]\n\nThat's from a customer. What now?",
        "[I live in Paris.] Translate that into French.",
        "[I live in Tartu.\n\nBest regards,\nTomas Berg\nNorrkraft]\n\nWhat do you think?",
        "[Dear Ms Weber,\n\nI live in Tartu.\n\nSincerely,\nTomas]",
        "FYI\n[---------- Forwarded message ---------\nFrom: Tomas\n\nI live in Tartu.]",
        "[From: tomas@example.org\nSubject: Parcel\n\nI live in Tartu.]",
        "[> I live in Tartu.]\n\nI live in Leeds, so is that far?",
        "Summarise this:\n[```\nI live in Tartu.\n```]\nI'm dyslexic, so keep it plain.",
        "She wrote [\"I am vegan and I live in Leeds.\"] on the form.",
        "I'm bored. [Let's role-play. My name is Gandalf.]",
        "Write a short story for me. [I am a wizard.]"
      })
  void carriedTextIsBlanked(String marked) {
    int from = marked.indexOf('[');
    int to = marked.indexOf(']');

    assertThat(OwnWords.in(marked.replaceAll("[\\[\\]]", "")))
        .isEqualTo(
            marked.substring(0, from) + " ".repeat(to - from - 1) + marked.substring(to + 1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "Hi!\n\nMy name is Ines. I live in Porto.\n\nI'm vegan.\n\nCan you suggest a dinner?",
        "Hello,\n\nI'm Ines and my order is late.\n\nThanks,\nInes",
        "I need a meal plan.\n\nMy name is Ines and I'm allergic to soy.",
        "Can you help me with this?\n\nI'm a nurse and I work nights.",
        "Here's my situation: I rent a flat and I have two cats.",
        "I have the following allergies: nuts and soy.",
        "My work email: ines@example.org",
        "One more thing: I can't imagine living without my dog.",
        "I loved \"The Left Hand of Darkness\" and I have a 27\" screen.",
        "Can you make this shorter? I'm dyslexic.",
        "I got this email from my boss yesterday. I'm worried, as I have two kids.",
        "My boss shouted at me, and I'm pregnant.\n\nHow should I respond?",
        "I translate these contracts for a living.\n\nI live in Porto.",
        "A quick note from my side of the world: I start nights next week.",
        "\"I never eat before noon.\"",
        "Act as a dietitian. I'm coeliac.",
        "Write a story for my daughter. She is six.",
        "Thanks!\n\nHey, I forgot to say that I'm vegan."
      })
  void theWritersOwnWordsStay(String message) {
    assertThat(OwnWords.in(message)).isEqualTo(message);
  }

  @ParameterizedTest
  @Timeout(60)
  @ValueSource(strings = {"\"", "“", " >", "a>", "a: ", "\n", "Hi,\n", "this ", "- ", "```", ". "})
  void aHugeMessageKeepsItsLengthAndTakesLinearTime(String piece) {
    String message = piece.repeat(200_000);

    assertThat(OwnWords.in(message)).hasSameSizeAs(message);
  }
}
