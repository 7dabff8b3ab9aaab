/** The command's language model: a server that speaks OpenAI's chat completions. */
@NullMarked
package dev.engram4j.cli.internal.model;

import org.jspecify.annotations.NullMarked;
