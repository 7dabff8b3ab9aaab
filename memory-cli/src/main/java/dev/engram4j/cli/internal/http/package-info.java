/** The server behind {@code serve}: tokens, the JSON API and the inspector. */
@NullMarked
package dev.engram4j.cli.internal.http;

import org.jspecify.annotations.NullMarked;
