\version "2.24.0"

\header {
  title = "Morning Round"
  composer = "Ida Lindqvist"
}

melody = \relative c' {
  \time 3/4
  \tempo 4 = 96
  c4 e g | % rising
  a2 g4 |
  f8 e d4 b |
  c2. |
}

words = \lyricmode {
  Wake with the morn -- ing,
  o -- ver the hill.
}

\score {
  <<
    \new Voice = "tune" \melody
    \new Lyrics \lyricsto "tune" \words
  >>
}
