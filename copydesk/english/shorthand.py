"""How posts shorten words. Noise applies the table, and the rewriter learns to undo it."""

_TABLE = """
    about abt; administration admin; and &; approximately approx; at @;
    avenue ave; because bc b/c cos cuz; before b4; between btwn; building bldg; buildings bldgs;
    center ctr; could cld; county cnty; department dept; emergency emerg;
    especially esp; evacuated evac'd evacd; evacuation evac; evacuations evacs; feet ft;
    forecast fcst; friday fri; from frm fr; government govt gov't; governor gov;
    helicopter heli; highway hwy; hospital hosp; hour hr; hours hrs; including incl;
    information info; international intl int'l; magnitude mag m; management mgmt; minutes mins;
    monday mon; mountain mtn; national natl nat'l; near nr; people ppl; percent pct;
    please pls plz; president pres; reported rptd; reports rpts; road rd; roads rds; school sch;
    should shld; station stn; temperature temp; temperatures temps;
    through thru; thursday thurs thu; today 2day; tomorrow tmrw tmr; tonight tonite 2nite;
    tuesday tues tue; university univ; warning wrng; weather wx; wednesday weds wed; week wk;
    weeks wks; with w/ w; without w/o; would wld; year yr; years yrs
"""
SHORT_FORMS = {word: shorts for word, *shorts in map(str.split, _TABLE.split(";"))}
LONG_FORMS = {
    short: [word for word in SHORT_FORMS if short in SHORT_FORMS[word]]
    for shorts in SHORT_FORMS.values()
    for short in shorts
}
