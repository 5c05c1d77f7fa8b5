/** Imports nothing from Ballast. */
@NullMarked
package com.example.plain;

import org.jspecify.annotations.NullMarked;
