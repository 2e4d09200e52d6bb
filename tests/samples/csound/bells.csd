<CsoundSynthesizer>
<CsInstruments>
sr = 48000
ksmps = 32
0dbfs = 1

; A struck bell
instr Bell
  kenv expon p4, p3, 0.001
  atone foscili kenv, p5, 1, 1.41, 3
  out atone
endin

instr Wind
  ahiss noise 0.08, 0.6
  if p4 > 500 then
    ahiss butterlp ahiss, p4
  endif
  out ahiss
endin
</CsInstruments>
<CsScore>
i "Bell" 0 4 0.30 440
i "Bell" 1.5 5 0.25 554
i "Bell" 3 6 0.20 659
i "Wind" 2 9 1200
</CsScore>
</CsoundSynthesizer>
