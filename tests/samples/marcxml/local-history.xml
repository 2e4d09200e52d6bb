<?xml version="1.0" encoding="UTF-8"?>
<collection xmlns="http://www.loc.gov/MARC21/slim">
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40213</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Okafor, Amara</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">A history of Alder Wharf</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1964</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40310</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Lindqvist, Bo</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Walks around Bramble Lock</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">2009</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40407</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Ruiz, Carmen</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">The building of Cinder Bridge</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1973</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40504</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Patel, Dev</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Letters from Dovecote Mill</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1966</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40601</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Kaya, Elif</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Last days of Elm Ferry</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1988</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40698</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Murphy, Finn</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Eels and otters of Foxglove Weir</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1970</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40795</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Tan, Grace</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Trade at Granary Steps</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1975</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40892</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Moreau, Hugo</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Birds of Heron Island</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1963</subfield></datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">lh40989</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Costa, Ines</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Dredging Ivy Basin</subfield></datafield>
    <datafield tag="264" ind1=" " ind2="1"><subfield code="c">1977</subfield></datafield>
  </record>
</collection>
