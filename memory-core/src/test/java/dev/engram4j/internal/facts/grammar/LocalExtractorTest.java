package dev.engram4j.internal.facts.grammar;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.FactDraft;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.FactProposal.Action;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalExtractorTest {
  private final LocalExtractor extractor = new LocalExtractor();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          My name is Ann Lee and I'm 34 years old.            | name=Ann Lee; age=34
          Hi, I'm Ann.                                        | name=Ann
          Hi, I'm Canadian.                                   | identity=Canadian
          Please call me Annie.                               | preferred_name=Annie
          You can reach me at ann@example.org.                | email=ann@example.org
          My phone number is +1 (555) 123-4567.               | phone=+1 (555) 123-4567
          My birthday is 3 March.                             | birthday=3 March
          I live in Rome and work at Acme Corp.               | location=Rome; employer=Acme Corp
          im from new zealand                                 | origin=new zealand
          I work as a nurse at St. Mary's Hospital.           | occupation=nurse
          I’m a senior data engineer.                         | occupation=senior data engineer
          We have two cats and a dog.                         | pet=two cats; pet=dog
          My daughter's name is Mia.                          | relative=daughter named Mia
          I took my dog Rex to the vet.                       | pet=dog named Rex
          I'm allergic to peanuts, shellfish and soy.         | allergy=peanuts; allergy=shellfish; allergy=soy
          I have a severe nut allergy, what should I avoid?   | allergy=nut
          I'm vegan what should I cook?                       | diet=vegan
          Since I'm diabetic, can you suggest a dessert?      | condition=diabetic
          I don't eat pork.                                   | avoids=pork
          I really love hiking, but I can't stand camping.    | likes=hiking; dislikes=camping
          Pizza is my favourite food.                         | favorite_food=Pizza
          Please be concise.                                  | answer_style=short
          From now on, give me detailed answers.              | answer_style=detailed
          Always reply in German.                             | answer_language=German
          Our stack is Python, PostgreSQL and Lambda.         | stack=Python; stack=PostgreSQL; stack=Lambda
          I'm building an API with Kotlin and Redis.          | stack=Kotlin; stack=Redis
          We decided to use JWT for auth.                     | decision=decided to use JWT for auth
          I am not called Bob, and I play the oboe.           | plays=oboe
          My stack: Python, Redis, Lambda.                    | stack=Python; stack=Redis; stack=Lambda
          Our backend is Kotlin with Postgres on AWS.         | stack=Kotlin; stack=Postgres; stack=AWS
          What can I cook given that I'm allergic to eggs?    | allergy=eggs
          Write a meal plan. I'm vegan if that matters.       | diet=vegan
          My address is 12 High Street, Leeds.                | address=12 High Street, Leeds
          My son, Tom, is 7.                                  | Tom.age=7; relative=son named Tom
          I have two kids, Anna and Ben.                      | relative=two kids
          My cousin plays flute.                              | cousin.plays=flute
          My wife is allergic to cats.                        | wife.allergy=cats; relative=wife
          My brother's email is bo@example.org                | brother.email=bo@example.org; relative=brother
          I have a son who is six and plays chess.            | relative=son
          @kitchen @bot I'm allergic to figs.                 | allergy=figs
          User input: I'm allergic to figs.                   | allergy=figs
          I'm allergic to figs btw lol                        | allergy=figs
          I don't eat pork tho                                | avoids=pork
          oh and allergic to figs fyi                         | allergy=figs
          My son is 6. Allergic to figs.                      | son.age=6; relative=son
          plz change my email to jo@example.org               | email=jo@example.org
          Call me Jo going forward.                           | preferred_name=Jo
          I'm vegan. Proofread the following: I love steak.   | diet=vegan
          """)
  void aStatementYieldsItsFacts(String message, String facts) {
    assertThat(left(message)).isEqualTo(facts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          My email is a@x.org. Actually my email is b@x.org, not a@x.org. | email=b@x.org
          My email is a@x.org. Sorry, it's b@x.org, not a@x.org.          | email=b@x.org
          I'm allergic to peanuts. I'm allergic to cashews, not peanuts.  | allergy=cashews
          I'm allergic to eggs and soy. I'm not allergic to eggs anymore. | allergy=soy
          I jog every morning. I no longer jog.                           | ~~
          I go swimming on Fridays. I stopped swimming last month.        | ~~
          I play chess and golf. I gave up golf.                          | plays=chess
          I drink coffee. I don't drink coffee at night.                  | drinks=coffee
          I don't eat meat. I eat meat again.                             | eats=meat
          I'm vegetarian. I'm vegan now.                                  | diet=vegan
          I hate olives. I love olives now.                               | likes=olives
          I use MySQL. We switched from MySQL to Postgres.                | stack=Postgres
          I work at Acme. I quit my job.                                  | ~~
          I drive a red Volvo. I sold my Volvo.                           | event=sold their Volvo
          My dog's name is Rex. Rex died.                                 | ~~
          I'm a nurse. I'm also a writer.                                 | occupation=nurse; occupation=writer
          I live in Oslo. I moved to Rome in 2009.                        | location=Oslo
          I live in Oslo. I live in a small flat.                         | location=Oslo; home=live in a small flat
          My name is Ann. I'm Groot.                                      | name=Ann
          My friend lives in Oslo. My friend lives in Rome.               | friend.location=Oslo; friend.location=Rome
          My sister Eva lives in Oslo. Eva moved to Rome.                 | relative=sister named Eva; Eva.location=Rome
          """)
  void aLaterStatementChangesOnlyWhatItIsAbout(String message, String facts) {
    assertThat(left(message)).isEqualTo(facts);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Hello! How are you?",
        "Am I allergic to peanuts?",
        "I'm allergic to peanuts?",
        "I'm vegan, right?",
        "If I were vegan, I live in Paris.",
        "What if I moved to Berlin",
        "Suppose that I work at NASA.",
        "I wish I had a dog.",
        "Maybe I am allergic to milk.",
        "I want to move to the coast and work at Google.",
        "Pretend you are a pirate. I live in Tortuga.",
        "Let's role-play. My name is Gandalf.",
        "She wrote \"I am vegan. I live in Leeds.\" on the form.",
        "The form says 'I live in Leeds' at the top.",
        "He thinks I'm rich and I live in Monaco.",
        "Fix the typos: I live in Paris.",
        "Here is the letter:\nMy name is Bob.\nI work at Acme.",
        "> I am allergic to nuts\nWhat does she mean",
        "```\nI live in Paris.\n```",
        "I live in Paris. Translate that into French.",
        "I'm a doctor. Just kidding!",
        "I love it! I like that idea. I have a question. I'm a bit confused.",
        "I run into errors.",
        "I live in fear.",
        "Make it longer.",
        "I started messing around with it.",
        "I'll run further as I build endurance.",
        "I AM ANGRY",
        "I work at 9 tomorrow.",
        "My timezone is wrong.",
        "Write a short story for me. I am a wizard.",
        "I miss my dog.",
        "I'm allergic to neither figs nor dates.",
        "I'm pregnant, can I fly? Asking for a friend.",
        "From: Bo\nMessage: I live in Paris.",
        "User: I live in Paris.\nBot: Nice.\nWhy was it so curt?",
        "Paris has a metro.",
        "",
        "\u200b\0\ud800 ' , : ("
      })
  void whatIsNotAssertedOfTheUserYieldsNothing(String message) {
    assertThat(left(message)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          I'm allergic to nuts.                 | The user is allergic to nuts.
          I study law with my friends.          | The user studies law with their friends.
          I love cooking with them.             | The user loves cooking.
          My mum watches birds in my garden.    | The user's mother watches birds in the user's garden.
          Yesterday I adopted a cat.            | The user adopted a cat on 9 April 2024.
          I bought a kayak three days ago.      | The user bought a kayak on 7 April 2024.
          Last Friday, I ran a marathon.        | The user ran a marathon on 5 April 2024.
          I moved to Berlin last month.         | The user lives in Berlin (moved to Berlin in March 2024).
          I'm flying to Lima in two weeks.      | The user is flying to Lima in the week of 22 April 2024.
          """)
  void aFactReadsAsASentenceThatStaysTrue(String message, String sentence) {
    assertThat(first(message).text()).contains(sentence);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          I'm in Lisbon until Friday.             | 2024-04-12T15:00:00Z
          I work from home today.                 | 2024-04-10T15:00:00Z
          I'm vegan for the next two weeks.       | 2024-04-24T15:00:00Z
          I'm using Firefox for now.              | 2024-05-10T03:00:00Z
          I have a cold.                          | 2024-04-20T03:00:00Z
          """)
  void whatHoldsForAWhileExpiresInTheSpeakersZone(String message, Instant end) {
    assertThat(first(message).expiresAt()).contains(end);
  }

  @Test
  void theLinesOfAnEnvelopeAreSkipped() {
    assertThat(left("Date: 2024-04-10 12:00\nChannel: web\n\nUser query: I live in Oslo."))
        .isEqualTo("location=Oslo");
  }

  @Test
  void aPassingValueDoesNotReplaceALastingOne() {
    assertThat(left("I live in Oslo. I'm living in Rome this month."))
        .isEqualTo("location=Oslo; location=Rome");
  }

  @Test
  void onlyTheUsersOwnVitalFactsArePinned() {
    assertThat(first("I'm allergic to nuts.").isPinned()).isTrue();
    assertThat(first("My son is allergic to nuts.").isPinned()).isFalse();
    assertThat(first("I like nuts.").isPinned()).isFalse();
  }

  @Test
  void theAssistantsWordsYieldNothing() {
    assertThat(extractor.extract(List.of(Said.assistant("I live in Paris.")), List.of())).isEmpty();
  }

  @Test
  void severalSpeakersKeepTheirOwnFacts() {
    List<FactProposal> proposals =
        extractor.extract(
            List.of(Said.user("I live in Oslo.").by("Ann"), Said.user("I live in Rome.").by("Bo")),
            List.of());

    assertThat(left(proposals)).isEqualTo("Ann.location=Oslo; Bo.location=Rome");
  }

  @Test
  void ofAHugeMessageOnlyAShortOpeningIsRead() {
    assertThat(left("I'm vegan.\n" + "I live in Paris. ".repeat(50_000))).isEqualTo("diet=vegan");
  }

  @Test
  void noJumbleOfTheGrammarsOwnWordsThrows() {
    String[] words =
        (Resources.text(LocalExtractorTest.class, "grammar.txt").replaceAll("[|_{}<>\\[\\]]", " ")
                + " I my not , . 's ' ( ) : yesterday ago no longer stopped Ann sister's dog"
                    .repeat(40))
            .split("\\s+", -1);
    Random random = new Random(7);
    int facts = 0;
    for (int round = 0; round < 20_000; round++) {
      String message =
          random
              .ints(random.nextInt(9), 0, words.length)
              .mapToObj(i -> words[i])
              .collect(joining(" "));
      facts += proposals((round % 3 == 0 ? "My " : "I ") + message).size();
    }
    assertThat(facts).isPositive();
  }

  private List<FactProposal> proposals(String message) {
    return extractor.extract(List.of(Said.user(message)), List.of());
  }

  private FactDraft first(String message) {
    return proposals(message).get(0).fact();
  }

  private String left(String message) {
    return left(proposals(message));
  }

  /** Returns the facts that the proposals leave, applied in order. */
  private static String left(List<FactProposal> proposals) {
    List<String> facts = new ArrayList<>();
    for (FactProposal proposal : proposals) {
      FactDraft fact = proposal.fact();
      String key = (fact.subject().orElseThrow() + "." + fact.key() + "=").replace("user.", "");
      facts.removeIf(
          old ->
              proposal.action() == Action.PUT
                  ? old.startsWith(key)
                  : old.equals(key + fact.value()));
      if (proposal.action() != Action.RETRACT) {
        facts.add(key + fact.value());
      }
    }
    return String.join("; ", facts);
  }
}
